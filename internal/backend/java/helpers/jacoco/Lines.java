package sextant.jacoco;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.tools.ExecFileLoader;

/**
 * Prints the coverage in JaCoCo's data file, the first argument, of the folders of classes that
 * follow. Each line has a folder's index, a line's number, its instructions that ran and that did
 * not, its branches, those taken, and its source.
 */
public final class Lines {
  private Lines() {}

  public static void main(String[] arguments) throws IOException {
    ExecFileLoader data = new ExecFileLoader();
    data.load(new File(arguments[0]));
    StringBuilder out = new StringBuilder();
    for (int i = 1; i < arguments.length; i++) {
      CoverageBuilder coverage = new CoverageBuilder();
      analyze(new Analyzer(data.getExecutionDataStore(), coverage), new File(arguments[i]));
      for (ISourceFileCoverage source : coverage.getSourceFiles()) {
        for (int number = Math.max(source.getFirstLine(), 1); number <= source.getLastLine(); number++) {
          ILine line = source.getLine(number);
          ICounter code = line.getInstructionCounter();
          ICounter branches = line.getBranchCounter();
          if (code.getTotalCount() > 0) {
            out.append(i - 1).append(' ').append(number).append(' ').append(code.getCoveredCount())
                .append(' ').append(code.getMissedCount()).append(' ');
            out.append(branches.getTotalCount()).append(' ').append(branches.getCoveredCount()).append(' ');
            out.append(source.getPackageName()).append('/').append(source.getName()).append('\n');
          }
        }
      }
    }
    new PrintStream(System.out, true, StandardCharsets.UTF_8).print(out);
  }

  /** The classes for other versions of Java, in META-INF, would clash with the classes of the same name. */
  private static void analyze(Analyzer analyzer, File file) throws IOException {
    if (file.getName().endsWith(".class")) {
      analyzer.analyzeAll(file);
    } else if (file.isDirectory() && !file.getName().equals("META-INF")) {
      for (File child : file.listFiles()) {
        analyze(analyzer, child);
      }
    }
  }
}
