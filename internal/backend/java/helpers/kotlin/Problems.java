package sextant.kotlin;

import com.intellij.psi.PsiErrorElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.kotlin.analysis.api.AnalyzeKt;
import org.jetbrains.kotlin.analysis.api.components.KaDiagnosticCheckerFilter;
import org.jetbrains.kotlin.analysis.api.diagnostics.KaDiagnosticWithPsi;
import org.jetbrains.kotlin.diagnostics.KtDiagnostic;
import org.jetbrains.kotlin.diagnostics.Severity;
import org.jetbrains.kotlin.psi.KtFile;

/** Checks a file as the compiler's front end does. */
final class Problems {
  /** The severity is 0 for an error, 1 for a warning and 2 for the rest. */
  record Problem(int offset, int severity, String code, String message) {}

  /** The failure is empty unless the compiler gave up. */
  record Report(List<Problem> problems, String failure) {}

  private Problems() {}

  static Report in(KtFile file) {
    List<Problem> problems = new ArrayList<>();
    for (PsiErrorElement error : PsiTreeUtil.findChildrenOfType(file, PsiErrorElement.class)) {
      problems.add(new Problem(error.getTextOffset(), 0, "SYNTAX", error.getErrorDescription()));
    }
    try {
      return AnalyzeKt.analyze(file, session -> {
        for (KaDiagnosticWithPsi<?> found : session.collectDiagnostics(file, KaDiagnosticCheckerFilter.ONLY_COMMON_CHECKERS)) {
          int offset = found.getTextRanges().stream().findFirst().orElse(found.getPsi().getTextRange()).getStartOffset();
          problems.add(new Problem(offset, found.getSeverity().ordinal(), found.getFactoryName(), found.getDefaultMessage()));
        }
        for (KtDiagnostic found : Platforms.check(file)) {
          int offset = found.getFirstRange().getStartOffset();
          boolean isKnown = problems.stream().anyMatch(known -> known.offset == offset && known.code.equals(found.getFactoryName()));
          if (found.getSeverity() == Severity.ERROR && !isKnown) {
            problems.add(new Problem(offset, 0, found.getFactoryName(), found.renderMessage()));
          }
        }
        return new Report(problems, "");
      });
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError failure) {
      failure.printStackTrace();
      return new Report(problems, failure.toString());
    }
  }
}
