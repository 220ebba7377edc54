package sextant.kotlin;

import com.intellij.psi.PsiComment;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiWhiteSpace;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.psi.psiUtil.KtPsiUtilKt;

/** Divides what other files can see of a file by the names through which they can depend on it. */
final class Surfaces {
  /** The name is empty if no name is needed, as for an operator. The words are those that it depends on in turn. */
  record Surface(String name, String digest, Set<String> words) {}

  private final List<Surface> surfaces = new ArrayList<>();
  private final KtFile file;

  private Surfaces(KtFile file) {
    this.file = file;
  }

  static List<Surface> of(KtFile file) {
    Surfaces all = new Surfaces(file);
    file.getDeclarations().forEach(all::add);
    return all.surfaces;
  }

  private void add(KtDeclaration declaration) {
    List<String> tokens = new ArrayList<>(List.of(file.getPackageFqName().asString()));
    if (KtPsiUtilKt.getContainingClassOrObject(declaration) != null) {
      tokens.add("in " + KtPsiUtilKt.getContainingClassOrObject(declaration).getName());
    }
    if (file.getFileAnnotationList() != null) {
      collect(file.getFileAnnotationList(), declaration, tokens);
    }
    collect(declaration, declaration, tokens);
    Set<String> words = new TreeSet<>(tokens);
    for (KtImportDirective directive : file.getImportDirectives()) {
      boolean isUnnamed = directive.isAllUnder() || directive.getImportedName() == null;
      // An inferred type may come from an imported operator, which no word names.
      if (isUnnamed || words.contains(directive.getImportedName().asString()) || words.contains("=") || words.contains("by")) {
        tokens.add(directive.getText());
      }
      if (!isUnnamed && words.contains(directive.getImportedName().asString())) {
        words.add(directive.getImportedFqName().shortName().asString());
      }
    }
    words.removeIf(word -> word.isEmpty() || word.startsWith("in ") || !Character.isJavaIdentifierStart(word.charAt(0)));
    String name = declaration.hasModifier(KtTokens.OPERATOR_KEYWORD) || declaration.getName() == null ? "" : declaration.getName();
    String digest = UUID.nameUUIDFromBytes(String.join("\0", tokens).getBytes(StandardCharsets.UTF_8)).toString();
    surfaces.add(new Surface(name, digest, words));
  }

  private void collect(PsiElement element, KtDeclaration whole, List<String> tokens) {
    if (element instanceof PsiComment || element instanceof PsiWhiteSpace || isHidden(element)) {
      return;
    }
    if (element != whole && element instanceof KtDeclaration member && isUsedOnlyByName(member, whole)) {
      add(member);
    } else if (element.getFirstChild() == null) {
      tokens.add(element.getText().replace("`", ""));
    } else {
      for (PsiElement child = element.getFirstChild(); child != null; child = child.getNextSibling()) {
        collect(child, whole, tokens);
      }
    }
  }

  /** Reports whether a member is a plain one of a class that has no subclass. */
  private static boolean isUsedOnlyByName(KtDeclaration member, KtDeclaration owner) {
    boolean isInherited = owner instanceof KtClass type && (type.isInterface() || type.isEnum() || !type.getAnnotationEntries().isEmpty())
        || owner.hasModifier(KtTokens.OPEN_KEYWORD) || owner.hasModifier(KtTokens.ABSTRACT_KEYWORD)
        || owner.hasModifier(KtTokens.SEALED_KEYWORD);
    return (member instanceof KtNamedFunction || member instanceof KtProperty) && KtPsiUtilKt.getContainingClassOrObject(member) == owner
        && !isInherited && !member.hasModifier(KtTokens.OVERRIDE_KEYWORD) && !member.hasModifier(KtTokens.OPERATOR_KEYWORD);
  }

  /** Reports whether an element is a body from which no type is inferred, and that has no contract. */
  private static boolean isHidden(PsiElement element) {
    return element.getParent() instanceof KtNamedFunction function
        && element == function.getBodyExpression()
        && (function.hasBlockBody() || function.hasDeclaredReturnType())
        && !element.getText().contains("contract");
  }
}
