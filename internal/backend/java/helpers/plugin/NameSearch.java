package sextant.plugin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.stream.Collectors;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.dom.ASTParser;
import org.eclipse.jdt.core.dom.ASTRequestor;
import org.eclipse.jdt.core.dom.CompilationUnit;

/**
 * Binds the occurrences of one name, on several threads. The first search in a file compiles an excerpt. The second
 * compiles it all, which answers every later one.
 */
final class NameSearch {
  /** Each thread has a compiler's environment of its own in memory. */
  private static final ForkJoinPool THREADS = new ForkJoinPool(Math.min(Runtime.getRuntime().availableProcessors(), 4));

  /** Each batch loads anew all the types that it needs, so fewer files are not worth a thread. */
  private static final int MIN_BATCH = 16;

  /** Bounds the memory of one run of the compiler. */
  private static final int MAX_BATCH = 400;

  /** What a file has of the name. */
  record Found(List<Uses.Use> uses, boolean mayBeBroken) {}

  /** The first search in a file, and its result. */
  private record First(String name, boolean called, Found found) {}

  /** Any change can rebind any name, so it replaces the whole map. */
  private static volatile Map<String, First> latestFirsts = new ConcurrentHashMap<>();

  private final Map<String, First> firsts = latestFirsts;
  private final Map<String, Uses> wholes = Trees.knownUses();
  private final Map<String, Found> found = new ConcurrentHashMap<>();
  private final String name;
  private final boolean called;
  private final IProgressMonitor monitor;

  private NameSearch(String name, boolean called, IProgressMonitor monitor) {
    this.name = name;
    this.called = called;
    this.monitor = monitor;
  }

  static void forget() {
    latestFirsts = new ConcurrentHashMap<>();
  }

  /** The value is null for a file that the compiler could not read. */
  static Map<String, Found> in(List<String> files, String name, boolean called, IProgressMonitor monitor) {
    NameSearch search = new NameSearch(name, called, monitor);
    List<String> missing = files.stream().filter(file -> !search.recall(file)).toList();
    int size = Math.clamp(Math.ceilDiv(missing.size(), THREADS.getParallelism()), MIN_BATCH, MAX_BATCH);
    List<List<ICompilationUnit>> batches = new ArrayList<>();
    for (List<ICompilationUnit> units : Trees.compiledTogether(missing)) {
      for (int from = 0; from < units.size(); from += size) {
        batches.add(units.subList(from, Math.min(from + size, units.size())));
      }
    }
    batches.sort((a, b) -> b.size() - a.size());
    batches.stream().map(batch -> THREADS.submit(() -> search.bind(batch))).toList().forEach(ForkJoinTask::join);
    Map<String, Found> wanted = new LinkedHashMap<>();
    files.forEach(file -> wanted.put(file, search.found.get(file)));
    return wanted;
  }

  private boolean recall(String file) {
    if (wholes.get(file) instanceof Uses uses) {
      found.put(file, uses.of(name));
    } else if (firsts.get(file) instanceof First first && first.name().equals(name) && first.called() == called) {
      found.put(file, first.found());
    }
    return found.containsKey(file);
  }

  private void bind(List<ICompilationUnit> batch) {
    IJavaProject project = batch.getFirst().getJavaProject();
    Map<String, String> options = withoutWarnings(project);
    Excerpts excerpts = new Excerpts(options, name, called);
    List<ICompilationUnit> units = new ArrayList<>();
    Set<String> excerpted = new HashSet<>();
    for (ICompilationUnit unit : batch) {
      Declarations.checkCancelled(monitor);
      String file = unit.getPath().toString();
      if (!unit.getResource().exists()) {
        continue;
      }
      ICompilationUnit excerpt = firsts.containsKey(file) ? unit : excerpts.of(unit);
      if (excerpt == null) {
        noteFirst(file, new Found(List.of(), false));
        continue;
      }
      units.add(excerpt);
      if (excerpt != unit) {
        excerpted.add(file);
      }
    }
    // With doc comments on, the compiler also parses those of every source that it takes a type from.
    Map<Boolean, List<ICompilationUnit>> byDocs = units.stream().collect(Collectors.groupingBy(NameSearch::hasDocComment));
    if (units.size() < 4 * MIN_BATCH && byDocs.size() > 1) {
      byDocs = Map.of(true, units);
    }
    byDocs.forEach(
        (withDocs, some) -> {
          options.put(JavaCore.COMPILER_DOC_COMMENT_SUPPORT, withDocs ? JavaCore.ENABLED : JavaCore.DISABLED);
          ASTParser parser = Trees.parser(project);
          parser.setCompilerOptions(options);
          parser.createASTs(some.toArray(ICompilationUnit[]::new), new String[0], requestor(excerpted), monitor);
          Declarations.checkCancelled(monitor);
        });
  }

  private static boolean hasDocComment(ICompilationUnit unit) {
    String source = textOf(unit);
    return source.contains("/**") || source.contains("///") || source.contains("\\u002");
  }

  private static String textOf(ICompilationUnit unit) {
    return new String(((org.eclipse.jdt.internal.core.CompilationUnit) unit).getContents());
  }

  private ASTRequestor requestor(Set<String> excerpted) {
    return new ASTRequestor() {
      @Override
      public void acceptAST(ICompilationUnit unit, CompilationUnit tree) {
        String file = unit.getPath().toString();
        String source = textOf(unit);
        if (excerpted.contains(file)) {
          noteFirst(file, new Found(new Uses(tree, source, name).of(name).uses(), false));
        } else {
          Uses uses = new Uses(tree, source, null);
          wholes.put(file, uses);
          found.put(file, uses.of(name));
        }
      }
    };
  }

  private void noteFirst(String file, Found result) {
    firsts.put(file, new First(name, called, result));
    found.put(file, result);
  }

  /** An excerpt has many unused imports and members, and each warning is formatted. */
  private static Map<String, String> withoutWarnings(IJavaProject project) {
    Map<String, String> options = new HashMap<>(project.getOptions(true));
    options.replaceAll((key, value) -> value.equals(JavaCore.WARNING) || value.equals(JavaCore.INFO) ? JavaCore.IGNORE : value);
    return options;
  }
}
