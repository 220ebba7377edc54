package sextant.kotlin;

import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jetbrains.kotlin.analysis.api.AnalyzeKt;
import org.jetbrains.kotlin.analysis.api.KaSession;
import org.jetbrains.kotlin.analysis.api.resolution.KaErrorCallInfo;
import org.jetbrains.kotlin.analysis.api.symbols.*;
import org.jetbrains.kotlin.idea.references.KtReference;
import org.jetbrains.kotlin.idea.references.ReferenceUtilsKt;
import org.jetbrains.kotlin.kdoc.psi.impl.KDocName;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;

/** Finds the uses of some declarations in a file. */
final class References {
  /** One without an access is only a doubt. */
  static final class Use {
    int offset;
    String access;
    String doubt;
    /** Set if no name stands for the declaration there, as with an operator. */
    boolean implicit;
    boolean imports;
    /** Set for an import that brings in other declarations too. */
    boolean shared;
    /** Set where Java's getter or setter is used as a property. */
    boolean asProperty;
    boolean label;
    Signatures.Call call;
  }

  private final KaSession session;
  private final Targets targets;
  private final Main.Request request;
  private final Set<String> words;
  private final List<Use> uses = new ArrayList<>();

  private References(KaSession session, Main.Request request) {
    this.session = session;
    this.targets = new Targets(session);
    this.request = request;
    this.words = new HashSet<>(request.words);
  }

  static List<Use> in(KtFile file, Main.Request request) {
    return AnalyzeKt.analyze(file, session -> {
      References search = new References(session, request);
      for (KtImportDirective directive : file.getImportDirectives()) {
        boolean renames = directive.getAliasName() != null && directive.getImportedFqName() != null;
        if (renames && request.words.contains(directive.getImportedFqName().shortName().asString())) {
          search.words.add(directive.getAliasName());
        }
      }
      PsiTreeUtil.findChildrenOfType(file, KtElement.class).forEach(search::visit);
      return search.uses;
    });
  }

  private void visit(KtElement element) {
    String name = switch (element) {
      case KtLabelReferenceExpression label -> label.getReferencedName();
      case KtEnumEntrySuperclassReferenceExpression superclass -> null;
      case KtSimpleNameExpression simple when simple.getIdentifier() != null -> simple.getReferencedName();
      case KDocName link -> link.getNameText();
      default -> null;
    };
    boolean isImplicit = name == null && (request.destructuring && element instanceof KtDestructuringDeclarationEntry
        || request.implicit && isUnnamedCall(element));
    if (!isImplicit && !words.contains(name)) {
      return;
    }
    Use use = new Use();
    use.offset = switch (element) {
      case KDocName link -> link.getTextRange().getStartOffset() + link.getNameTextRange().getStartOffset();
      case KtSimpleNameExpression simple when simple.getIdentifier() != null -> Declaration.startOf(simple.getIdentifier());
      case KtArrayAccessExpression access -> access.getIndicesNode().getTextRange().getStartOffset();
      default -> element.getTextRange().getStartOffset();
    };
    use.implicit = isImplicit;
    try {
      resolve(element, use);
    } catch (RuntimeException | LinkageError | AssertionError failure) {
      use.doubt = "the compiler failed on it: " + failure.getClass().getSimpleName();
    }
    if (use.access != null || use.doubt != null) {
      uses.add(use);
    }
  }

  private static boolean isUnnamedCall(KtElement element) {
    return element instanceof KtOperationReferenceExpression || element instanceof KtArrayAccessExpression
        || element instanceof KtCallExpression || element instanceof KtForExpression || element instanceof KtPropertyDelegate
        || element instanceof KtConstructorDelegationReferenceExpression || element instanceof KtEnumEntrySuperclassReferenceExpression;
  }

  private void resolve(KtElement element, Use use) {
    if (element instanceof KtLabelReferenceExpression label) {
      use.label = true;
      resolveLabel(label, use);
      return;
    }
    KtReference reference = ReferenceUtilsKt.getMainReference(element);
    List<KaSymbol> symbols = targets.resolve(reference);
    String access = element instanceof KDocName ? "doc" : accessOf(element);
    use.imports = PsiTreeUtil.getParentOfType(element, KtImportDirective.class) != null;
    boolean isCode = !use.implicit && !(element instanceof KDocName)
        && PsiTreeUtil.getParentOfType(element, KtPackageDirective.class) == null;
    if (symbols.isEmpty() && isCode) {
      use.doubt = element.getText() + " does not resolve, so it may be a use";
    }
    if (isCode && !symbols.isEmpty() && session.isImplicitReferenceToCompanion(reference)
        && request.keys.contains(targets.keyOf(session.resolveToSymbol(reference)))) {
      use.access = access;
      use.implicit = true;
      return;
    }
    for (KaSymbol symbol : symbols) {
      if (targets.declared(symbol, !access.equals("write"), access.contains("rite")).stream().anyMatch(it -> isSought(it, use))) {
        use.access = access;
        use.asProperty = symbol instanceof KaSyntheticJavaPropertySymbol;
      } else if (isCode && mayBeSought(symbol)) {
        use.doubt = "Kotlin has its own view of this library type, so the member may be the same";
      } else {
        use.shared = use.imports;
      }
    }
    if (use.access != null && element instanceof KtSimpleNameExpression name && isCode) {
      use.call = Signatures.callOf(session, name);
      if (symbols.size() > 1 && !use.imports && session.resolveToCall(name) instanceof KaErrorCallInfo) {
        use.doubt = "the match does not compile, so it may refer to a different " + name.getReferencedName();
      }
    }
  }

  /** A label, as in return@visit, has the name of the function that a lambda is passed to, or of a declaration around it. */
  private void resolveLabel(KtLabelReferenceExpression label, Use use) {
    String name = label.getReferencedName();
    for (PsiElement outer = label.getParent().getParent(); outer != null; outer = outer.getParent()) {
      if (outer instanceof KtLabeledExpression labeled && name.equals(labeled.getLabelName())) {
        return;
      }
      KtSimpleNameExpression callee = outer instanceof KtFunctionLiteral lambda ? ReferenceUtilsKt.getCalleeByLambdaArgument(lambda) : null;
      if (callee != null && callee.getReferencedName().equals(name)) {
        resolve(callee, use);
        use.call = null;
        return;
      }
      if ((outer instanceof KtNamedFunction || outer instanceof KtClassOrObject || outer instanceof KtProperty)
          && name.equals(((KtDeclaration) outer).getName())) {
        use.access = isSought(session.getSymbol((KtDeclaration) outer), use) ? "read" : null;
        return;
      }
    }
  }

  private boolean isSought(KaSymbol symbol, Use use) {
    String key = targets.keyOf(symbol);
    if (request.keys.contains(key) || request.overridden.contains(key)) {
      return true;
    }
    if (symbol instanceof KaConstructorSymbol constructor) {
      // An actual class need not write the constructor that the expected one has.
      if (symbol.getPsi() instanceof KtClass type && type.hasModifier(KtTokens.ACTUAL_KEYWORD)
          && targets.expected(symbol).stream().map(targets::keyOf).anyMatch(request.keys::contains)) {
        return true;
      }
      KaSymbol aliased = session.getOriginalConstructorIfTypeAliased(constructor);
      return aliased != null && request.keys.contains(targets.keyOf(session.getFakeOverrideOriginal((KaCallableSymbol) aliased)))
          || !use.implicit && request.keys.contains(targets.keyOf(targets.constructed(constructor)));
    }
    return targets.overridden(symbol).stream().anyMatch(above -> request.keys.contains(targets.keyOf(above)));
  }

  /** Kotlin's own types, such as List and String, stand for Java's, with members that may have other names and types. */
  private boolean mayBeSought(KaSymbol symbol) {
    String key = targets.keyOf(symbol);
    return key != null && key.startsWith("java.") && symbol.getOrigin() == KaSymbolOrigin.LIBRARY && symbol instanceof KaCallableSymbol
        && request.keys.stream().anyMatch(sought -> sought.startsWith("java.") && sought.contains("#"));
  }

  static String accessOf(KtElement name) {
    PsiElement whole = name;
    while (whole.getParent() instanceof KtQualifiedExpression qualified && qualified.getSelectorExpression() == whole
        || whole.getParent() instanceof KtParenthesizedExpression) {
      whole = whole.getParent();
    }
    if (whole.getParent() instanceof KtBinaryExpression assignment && assignment.getLeft() == whole
        && KtTokens.ALL_ASSIGNMENTS.contains(assignment.getOperationToken())) {
      return assignment.getOperationToken() == KtTokens.EQ ? "write" : "readWrite";
    }
    if (whole.getParent() instanceof KtUnaryExpression step && KtTokens.INCREMENT_AND_DECREMENT.contains(step.getOperationToken())) {
      return "readWrite";
    }
    return name.getParent() instanceof KtValueArgumentName ? "write" : "read";
  }
}
