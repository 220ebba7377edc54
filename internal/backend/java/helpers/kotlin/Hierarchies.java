package sextant.kotlin;

import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import kotlin.sequences.SequencesKt;
import org.jetbrains.kotlin.analysis.api.AnalyzeKt;
import org.jetbrains.kotlin.analysis.api.KaSession;
import org.jetbrains.kotlin.analysis.api.scopes.KaScope;
import org.jetbrains.kotlin.analysis.api.symbols.*;
import org.jetbrains.kotlin.analysis.api.types.KaType;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;

/** What is above a type is its direct supertypes, and what is above a member is all that it overrides. */
final class Hierarchies {
  /** Missing is set if a supertype does not resolve. */
  record Above(List<Declaration> declarations, boolean missing) {}

  /** The keys are those of what is above it. */
  record Below(Declaration declaration, List<String> keys, boolean missing) {}

  private Hierarchies() {}

  static Above above(KtFile file, int offset) {
    KtDeclaration declaration = Declaration.at(file, offset);
    return AnalyzeKt.analyze(file, session -> {
      Targets targets = new Targets(session);
      List<KaSymbol> symbols = declaration == null ? List.of() : above(session, declaration);
      return new Above(
          symbols.stream().filter(Objects::nonNull).map(targets::describe).filter(Objects::nonNull).toList(),
          symbols.stream().anyMatch(Objects::isNull));
    });
  }

  /** Has null for a supertype that does not resolve, and for an override of nothing. */
  private static List<KaSymbol> above(KaSession session, KtDeclaration declaration) {
    List<KaSymbol> symbols = new ArrayList<>();
    KaSymbol symbol = session.getSymbol(declaration);
    if (symbol instanceof KaTypeAliasSymbol alias && alias.isActual()) {
      symbols.add(session.getExpandedSymbol(alias.getExpandedType()));
      return symbols;
    }
    if (symbol instanceof KaClassSymbol type) {
      for (KaType supertype : type.getSuperTypes()) {
        symbols.add(session.getExpandedSymbol(supertype));
      }
      return symbols;
    }
    symbols.addAll(new Targets(session).overridden(symbol));
    if (symbols.isEmpty() && declaration.hasModifier(KtTokens.OVERRIDE_KEYWORD)) {
      symbols.add(null);
    }
    return symbols;
  }

  /** Returns the members with one of the request's words, or without any the types, that are below one of its keys. */
  static List<Below> below(KtFile file, Main.Request request) {
    return AnalyzeKt.analyze(file, session -> {
      Targets targets = new Targets(session);
      List<Below> found = new ArrayList<>();
      for (KtNamedDeclaration declaration : PsiTreeUtil.findChildrenOfType(file, KtNamedDeclaration.class)) {
        if (!request.words.isEmpty() && declaration instanceof KtClassOrObject type && type.getSuperTypeListEntries().size() > 1) {
          found.addAll(inherited(session, type, request));
        }
        boolean isCandidate = request.words.isEmpty()
            ? hasSupertype(declaration)
            : declaration.hasModifier(KtTokens.OVERRIDE_KEYWORD) && request.words.contains(declaration.getName());
        List<KaSymbol> symbols = isCandidate ? above(session, declaration) : List.of();
        List<String> keys = symbols.stream().filter(Objects::nonNull).map(targets::keyOf).filter(request.keys::contains).toList();
        boolean missing = symbols.stream().anyMatch(Objects::isNull);
        if (!keys.isEmpty() || missing) {
          found.add(new Below(Targets.describe(declaration), keys, missing));
        }
      }
      return found;
    });
  }

  /** An actual type alias counts as below its class, since the subclasses of the expected class are. */
  private static boolean hasSupertype(KtDeclaration declaration) {
    return declaration instanceof KtClassOrObject type && !type.getSuperTypeListEntries().isEmpty() && !(type instanceof KtEnumEntry)
        || declaration instanceof KtTypeAlias && declaration.hasModifier(KtTokens.ACTUAL_KEYWORD);
  }

  /** Returns the members that a class inherits from one supertype, and that implement one of the keys of another. */
  private static List<Below> inherited(KaSession session, KtClassOrObject type, Main.Request request) {
    Targets targets = new Targets(session);
    List<Below> found = new ArrayList<>();
    KaScope members = session.getMemberScope(session.getClassSymbol(type));
    for (KaCallableSymbol member : SequencesKt.toList(members.callables(name -> request.words.contains(name.asString())))) {
      List<KaSymbol> joined = targets.declared(member, true, true);
      List<KaSymbol> above = new ArrayList<>(joined);
      joined.forEach(part -> above.addAll(targets.overridden(part)));
      List<String> keys = above.stream().map(targets::keyOf).filter(request.keys::contains).toList();
      for (KaSymbol part : joined) {
        boolean isConcrete = ((KaCallableSymbol) part).getModality() != KaSymbolModality.ABSTRACT;
        if (joined.size() > 1 && !keys.isEmpty() && isConcrete && !keys.contains(targets.keyOf(part))
            && part.getOrigin() == KaSymbolOrigin.SOURCE) {
          found.add(new Below(targets.describe(part), keys, false));
        }
      }
    }
    return found;
  }
}
