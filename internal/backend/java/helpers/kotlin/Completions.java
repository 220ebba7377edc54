package sextant.kotlin;

import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.List;
import kotlin.jvm.functions.Function1;
import kotlin.sequences.SequencesKt;
import org.jetbrains.kotlin.analysis.api.AnalyzeKt;
import org.jetbrains.kotlin.analysis.api.KaSession;
import org.jetbrains.kotlin.analysis.api.components.KaUseSiteVisibilityChecker;
import org.jetbrains.kotlin.analysis.api.scopes.KaScope;
import org.jetbrains.kotlin.analysis.api.scopes.KaTypeScope;
import org.jetbrains.kotlin.analysis.api.symbols.*;
import org.jetbrains.kotlin.analysis.api.symbols.markers.KaDeclarationContainerSymbol;
import org.jetbrains.kotlin.analysis.api.symbols.markers.KaNamedSymbol;
import org.jetbrains.kotlin.analysis.api.types.KaType;
import org.jetbrains.kotlin.analysis.api.types.KaTypeParameterType;
import org.jetbrains.kotlin.idea.references.ReferenceUtilsKt;
import org.jetbrains.kotlin.name.Name;
import org.jetbrains.kotlin.psi.*;

/** Lists what is in scope at an offset, or what a receiver has. It proposes nothing that needs a new import. */
final class Completions {
  record Completion(String label, String kind, String detail) {}

  private Completions() {}

  static List<Completion> at(KtFile file, int offset) {
    String text = file.getText();
    int start = offset;
    while (start > 0 && Character.isJavaIdentifierPart(text.charAt(start - 1))) {
      start--;
    }
    String prefix = text.substring(start, offset);
    PsiElement before = file.findElementAt(Math.max(start - 1, 0));
    KtExpression receiver = before != null && before.getParent() instanceof KtQualifiedExpression qualified
        && before.getText().endsWith(".") ? qualified.getReceiverExpression() : null;
    KtElement place = PsiTreeUtil.getParentOfType(prefix.isEmpty() ? before : file.findElementAt(start), KtElement.class, false);
    Function1<Name, Boolean> fits = name -> name.asString().regionMatches(true, 0, prefix, 0, prefix.length());
    return place == null ? List.of() : AnalyzeKt.analyze(file, session -> {
      KaScope scope = session.compositeScope(session.scopeContext(file, place), kind -> true);
      List<KaDeclarationSymbol> symbols = receiver == null ? all(scope, fits) : membersOf(session, receiver, scope, fits);
      KaUseSiteVisibilityChecker checker = session.createUseSiteVisibilityChecker(session.getSymbol(file), receiver, place);
      return symbols.stream().filter(it -> it instanceof KaNamedSymbol && checker.isVisible(it)).map(it -> describe(session, it))
          .distinct().toList();
    });
  }

  private static List<KaDeclarationSymbol> all(KaScope scope, Function1<Name, Boolean> fits) {
    List<KaDeclarationSymbol> symbols = new ArrayList<>(SequencesKt.toList(scope.callables(fits)));
    symbols.addAll(SequencesKt.toList(scope.classifiers(fits)));
    return symbols;
  }

  private static List<KaDeclarationSymbol> membersOf(
      KaSession session, KtExpression receiver, KaScope scope, Function1<Name, Boolean> fits) {
    List<KaDeclarationSymbol> symbols = new ArrayList<>();
    if (receiver instanceof KtSimpleNameExpression name
        && session.resolveToSymbol(ReferenceUtilsKt.getMainReference(name)) instanceof KaDeclarationContainerSymbol type) {
      symbols.addAll(all(session.getStaticMemberScope(type), fits));
    }
    KaType type = session.getExpressionType(receiver);
    if (type == null) {
      return symbols;
    }
    for (KaTypeScope members : new KaTypeScope[] {session.getScope(type), session.getSyntheticJavaPropertiesScope(type)}) {
      if (members != null) {
        symbols.addAll(all(session.getDeclarationScope(members), fits));
      }
    }
    KaClassSymbol own = session.getExpandedSymbol(type);
    for (KaCallableSymbol extension : SequencesKt.toList(scope.callables(fits))) {
      KaType extended = extension.getReceiverParameter() == null ? null : extension.getReceiverParameter().getReturnType();
      KaClassSymbol wanted = extended == null ? null : session.getExpandedSymbol(extended);
      if (extended instanceof KaTypeParameterType
          || own != null && wanted != null && (own.equals(wanted) || session.isSubClassOf(own, wanted))) {
        symbols.add(extension);
      }
    }
    return symbols;
  }

  private static Completion describe(KaSession session, KaDeclarationSymbol symbol) {
    String name = ((KaNamedSymbol) symbol).getName().asString();
    return switch (symbol) {
      case KaFunctionSymbol function -> {
        List<String> types = function.getValueParameters().stream().map(it -> Selection.render(session, it.getReturnType())).toList();
        String kind = symbol.getLocation() == KaSymbolLocation.CLASS ? "method" : "function";
        yield new Completion(name, kind, "(" + String.join(", ", types) + "): " + Selection.render(session, function.getReturnType()));
      }
      case KaCallableSymbol value ->
          new Completion(name, symbol instanceof KaPropertySymbol ? "field" : "variable", Selection.render(session, value.getReturnType()));
      default -> new Completion(name, "class", "");
    };
  }
}
