package sextant.kotlin;

import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiErrorElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.kotlin.fileClasses.JvmFileClassUtil;
import org.jetbrains.kotlin.psi.*;

/** Reads the declarations of a text from its syntax alone. */
final class Outlines {
  /** The alias is empty if there is none. The name ends in ".*" for a whole package or class. */
  record Import(String name, String alias, int start, int end) {}

  /** The package's range is that of its name, and header is where imports go. */
  record Outline(
      String packageName, int packageStart, int packageEnd, int header, String facade, List<Import> imports,
      List<Declaration> declarations, List<Surfaces.Surface> surfaces, boolean broken) {}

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
    return new Outline(
        file.getPackageFqName().asString(),
        name == null ? header : name.getTextRange().getStartOffset(), name == null ? header : name.getTextRange().getEndOffset(),
        header, facadeOf(file), imports, declarations, Surfaces.of(file),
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
}
