package sextant.kotlin;

import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jetbrains.kotlin.analysis.api.AnalyzeKt;
import org.jetbrains.kotlin.analysis.api.KaSession;
import org.jetbrains.kotlin.analysis.api.renderer.types.impl.KaTypeRendererForSource;
import org.jetbrains.kotlin.analysis.api.symbols.KaConstructorSymbol;
import org.jetbrains.kotlin.analysis.api.symbols.KaSymbol;
import org.jetbrains.kotlin.analysis.api.types.KaType;
import org.jetbrains.kotlin.idea.references.KtReference;
import org.jetbrains.kotlin.idea.references.ReferenceUtilsKt;
import org.jetbrains.kotlin.kdoc.psi.impl.KDocName;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.types.Variance;

/** Says what the name at an offset refers to. */
final class Selection {
  private Selection() {}

  static List<Declaration> at(KtFile file, int offset) {
    KtElement name = nameAt(file, offset);
    KtDeclaration declared = Declaration.at(file, offset);
    if (declared != null || name == null) {
      return declared == null ? List.of() : List.of(Targets.describe(declared));
    }
    return AnalyzeKt.analyze(file, session -> {
      Targets targets = new Targets(session);
      KtReference reference = ReferenceUtilsKt.getMainReference(name);
      boolean isAssigned = References.accessOf(name).equals("write");
      List<KaSymbol> symbols = new ArrayList<>();
      for (KaSymbol symbol : targets.resolve(reference)) {
        KaSymbol aliased = symbol instanceof KaConstructorSymbol called ? session.getOriginalConstructorIfTypeAliased(called) : null;
        symbols.addAll(targets.declared(aliased == null ? symbol : aliased, !isAssigned, isAssigned));
      }
      return symbols.stream().map(targets::describe).filter(Objects::nonNull).toList();
    });
  }

  /** In a string, the word that Sextant sees begins with the dollar sign. */
  private static KtElement nameAt(KtFile file, int offset) {
    int start = file.getText().startsWith("$", offset) ? offset + 1 : offset;
    return PsiTreeUtil.getParentOfType(file.findElementAt(start), KtSimpleNameExpression.class, KDocName.class);
  }

  static String typeAt(KtFile file, int offset) {
    return AnalyzeKt.analyze(file, session -> {
      KaType type = null;
      if (Declaration.at(file, offset) instanceof KtDeclarationWithReturnType declared) {
        type = session.getReturnType(declared);
      } else if (nameAt(file, offset) instanceof KtSimpleNameExpression name) {
        type = session.getExpressionType(name.getParent() instanceof KtCallExpression call ? call : name);
      }
      return type == null ? "" : render(session, type);
    });
  }

  static String render(KaSession session, KaType type) {
    return session.render(type, KaTypeRendererForSource.INSTANCE.getWITH_SHORT_NAMES(), Variance.INVARIANT);
  }
}
