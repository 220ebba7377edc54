package sextant.kotlin;

import com.intellij.psi.PsiComment;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiErrorElement;
import com.intellij.psi.PsiWhiteSpace;
import com.intellij.psi.util.PsiTreeUtil;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jetbrains.kotlin.fileClasses.JvmFileClassUtil;
import org.jetbrains.kotlin.psi.*;

/** Reads the declarations of a text from its syntax alone. */
final class Outlines {
  /** The alias is empty if there is none. The name ends in ".*" for a whole package or class. */
  record Import(String name, String alias, int start, int end) {}

  /** Outward stands for all that other files can see. The package's range is that of its name, and header is where imports go. */
  record Outline(
      String packageName, int packageStart, int packageEnd, int header, String facade, List<Import> imports,
      List<Declaration> declarations, String outward, boolean broken) {}

  private Outlines() {}

  static List<Outline> of(Model model, List<String> files, List<String> texts) {
    List<Outline> outlines = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      outlines.add(of(model.parser.createFile(Path.of(files.get(i)).getFileName().toString(), texts.get(i))));
    }
    return outlines;
  }

  private static Outline of(KtFile file) {
    List<Declaration> declarations = new ArrayList<>();
    file.getDeclarations().forEach(declaration -> collect(declaration, declarations));
    List<Import> imports = new ArrayList<>();
    for (KtImportDirective directive : file.getImportDirectives()) {
      String name = directive.getImportedFqName() + (directive.isAllUnder() ? ".*" : "");
      String alias = directive.getAliasName() == null ? "" : directive.getAliasName();
      imports.add(new Import(name, alias, directive.getTextRange().getStartOffset(), directive.getTextRange().getEndOffset()));
    }
    KtPackageDirective directive = file.getPackageDirective();
    PsiElement name = directive.getPackageNameExpression();
    int header = directive.getTextRange().getEndOffset();
    StringBuilder outward = new StringBuilder();
    appendOutward(file, outward);
    return new Outline(
        file.getPackageFqName().asString(),
        name == null ? header : name.getTextRange().getStartOffset(), name == null ? header : name.getTextRange().getEndOffset(),
        header, facadeOf(file), imports, declarations,
        UUID.nameUUIDFromBytes(outward.toString().getBytes(StandardCharsets.UTF_8)).toString(),
        PsiTreeUtil.findChildOfType(file, PsiErrorElement.class) != null);
  }

  /** Returns the simple name of the class through which Java sees what a file declares at its top. */
  static String facadeOf(KtFile file) {
    return JvmFileClassUtil.getFileClassInfoNoResolve(file).getFacadeClassFqName().shortName().asString();
  }

  private static void collect(KtDeclaration declaration, List<Declaration> declarations) {
    if (declaration instanceof KtNamedDeclaration && declaration.getName() != null) {
      declarations.add(Declaration.of(declaration));
    }
    if (declaration instanceof KtClassOrObject type && !(type instanceof KtEnumEntry)) {
      if (type.getPrimaryConstructor() != null) {
        declarations.add(Declaration.of(type.getPrimaryConstructor()));
      }
      type.getPrimaryConstructorParameters().stream().filter(KtParameter::hasValOrVar).forEach(it -> collect(it, declarations));
      type.getDeclarations().forEach(member -> collect(member, declarations));
    }
  }

  private static void appendOutward(PsiElement element, StringBuilder tokens) {
    if (element instanceof PsiComment || element instanceof PsiWhiteSpace || isHidden(element)) {
      return;
    }
    if (element.getFirstChild() == null) {
      tokens.append(element.getText()).append('\0');
    }
    for (PsiElement child = element.getFirstChild(); child != null; child = child.getNextSibling()) {
      appendOutward(child, tokens);
    }
  }

  /** Reports whether an element is a body from which no type is inferred, and that has no contract. */
  private static boolean isHidden(PsiElement element) {
    return element.getParent() instanceof KtNamedFunction function
        && element == function.getBodyExpression()
        && (function.hasBlockBody() || function.hasDeclaredReturnType())
        && !element.getText().contains("contract");
  }
}
