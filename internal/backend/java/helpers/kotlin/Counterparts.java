package sextant.kotlin;

import com.intellij.psi.PsiClass;
import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import kotlin.sequences.SequencesKt;
import org.jetbrains.kotlin.analysis.api.AnalyzeKt;
import org.jetbrains.kotlin.analysis.api.KaSession;
import org.jetbrains.kotlin.analysis.api.scopes.KaScope;
import org.jetbrains.kotlin.analysis.api.symbols.*;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;

/** Pairs the actual declarations of a multiplatform project with the expected ones. */
final class Counterparts {
  private final KaSession session;
  private final Targets targets;
  private final List<List<Declaration>> pairs = new ArrayList<>();

  private Counterparts(KaSession session) {
    this.session = session;
    this.targets = new Targets(session);
  }

  /** Returns the pairs with one of some names, for the actual declarations in a file. The expected one comes last. */
  static List<List<Declaration>> in(KtFile file, Set<String> names) {
    return AnalyzeKt.analyze(file, session -> {
      Counterparts found = new Counterparts(session);
      for (KtNamedDeclaration declaration : PsiTreeUtil.findChildrenOfType(file, KtNamedDeclaration.class)) {
        if (names.contains(declaration.getName()) && mayBeActual(declaration)) {
          KaSymbol actual = session.getSymbol(declaration);
          found.targets.expected(actual).forEach(expected -> found.add(actual, expected));
        }
        if (declaration.hasModifier(KtTokens.ACTUAL_KEYWORD) && session.getSymbol(declaration) instanceof KaClassLikeSymbol type) {
          found.addMembers(type, names);
        }
      }
      return found.pairs;
    });
  }

  /** Parameters and an enum's entries have no modifier of their own. */
  private static boolean mayBeActual(KtDeclaration declaration) {
    boolean isPart = declaration instanceof KtParameter || declaration instanceof KtEnumEntry;
    KtDeclaration whole = PsiTreeUtil.getParentOfType(declaration, KtDeclaration.class);
    return declaration.hasModifier(KtTokens.ACTUAL_KEYWORD) || isPart && whole != null && whole.hasModifier(KtTokens.ACTUAL_KEYWORD);
  }

  private void add(KaSymbol actual, KaSymbol expected) {
    Declaration first = targets.describe(actual);
    Declaration second = targets.describe(expected);
    if (first != null && second != null) {
      pairs.add(List.of(first, second));
    }
  }

  /** Pairs the members that an actual class inherits, or that it has as an alias. The compiler matches only written ones. */
  private void addMembers(KaClassLikeSymbol actual, Set<String> names) {
    KaClassSymbol real = actual instanceof KaTypeAliasSymbol alias
        ? session.getExpandedSymbol(alias.getExpandedType()) : (KaClassSymbol) actual;
    for (KaSymbol expected : real == null ? List.<KaSymbol>of() : targets.expected(actual)) {
      KaScope wanted = session.getCombinedDeclaredMemberScope((KaClassSymbol) expected);
      KaScope members = session.getCombinedMemberScope(real);
      for (String name : names) {
        addFitting(named(wanted, name), named(members, name));
      }
      if (real != actual && names.contains(actual.getName().asString())) {
        addFitting(SequencesKt.toList(wanted.getConstructors()), SequencesKt.toList(members.getConstructors()));
      }
    }
  }

  private static List<KaCallableSymbol> named(KaScope scope, String name) {
    return SequencesKt.toList(scope.callables(other -> other.asString().equals(name)));
  }

  /** Where the erased types do not tell overloads apart, all with as many parameters count. */
  private void addFitting(List<? extends KaCallableSymbol> wanted, List<? extends KaCallableSymbol> members) {
    for (KaCallableSymbol expected : wanted) {
      List<String> types = targets.parameterTypes(expected);
      List<? extends KaCallableSymbol> alike = members.stream()
          .filter(member -> member instanceof KaFunctionSymbol == expected instanceof KaFunctionSymbol)
          .filter(member -> targets.parameterTypes(member).size() == types.size()).toList();
      List<? extends KaCallableSymbol> same = alike.stream().filter(member -> targets.parameterTypes(member).equals(types)).toList();
      for (KaCallableSymbol member : same.isEmpty() ? alike : same) {
        boolean isWritten = member.getPsi() instanceof KtDeclaration source && source.hasModifier(KtTokens.ACTUAL_KEYWORD);
        boolean isImplied = member.getPsi() instanceof KtClass || member.getPsi() instanceof PsiClass; // It has the key of its class.
        if (!isWritten && !isImplied) {
          targets.declared(member, true, true).forEach(declared -> add(declared, expected));
        }
      }
    }
  }

  /** Returns the names of an actual function's parameters that have a default value in the expected one. */
  static List<String> optionalParameters(KtFunction actual) {
    return AnalyzeKt.analyze(actual, session -> new Targets(session).expected(session.getSymbol(actual)).stream()
        .flatMap(expected -> ((KaFunctionSymbol) expected).getValueParameters().stream())
        .filter(KaValueParameterSymbol::getHasDefaultValue).map(parameter -> parameter.getName().asString()).toList());
  }
}
