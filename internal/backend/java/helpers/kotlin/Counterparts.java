package sextant.kotlin;

import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jetbrains.kotlin.analysis.api.AnalyzeKt;
import org.jetbrains.kotlin.analysis.api.symbols.KaSymbol;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;

/** Pairs the actual declarations of a multiplatform project with the expected ones. */
final class Counterparts {
  private Counterparts() {}

  /** Returns the pairs for those in a file that have one of some names. */
  static List<List<Declaration>> in(KtFile file, Set<String> names) {
    return AnalyzeKt.analyze(file, session -> {
      Targets targets = new Targets(session);
      List<List<Declaration>> pairs = new ArrayList<>();
      for (KtNamedDeclaration declaration : PsiTreeUtil.findChildrenOfType(file, KtNamedDeclaration.class)) {
        if (!names.contains(declaration.getName()) || !mayBeActual(declaration)) {
          continue;
        }
        for (KaSymbol expected : targets.expected(session.getSymbol(declaration))) {
          if (targets.describe(expected) != null) {
            pairs.add(List.of(Targets.describe(declaration), targets.describe(expected)));
          }
        }
      }
      return pairs;
    });
  }

  /** Parameters and an enum's entries have no modifier of their own. */
  private static boolean mayBeActual(KtDeclaration declaration) {
    boolean isPart = declaration instanceof KtParameter || declaration instanceof KtEnumEntry;
    KtDeclaration whole = PsiTreeUtil.getParentOfType(declaration, KtDeclaration.class);
    return declaration.hasModifier(KtTokens.ACTUAL_KEYWORD) || isPart && whole != null && whole.hasModifier(KtTokens.ACTUAL_KEYWORD);
  }
}
