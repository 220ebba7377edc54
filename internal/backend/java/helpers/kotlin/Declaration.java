package sextant.kotlin;

import com.intellij.psi.PsiComment;
import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.kotlin.fileClasses.JvmFileClassUtil;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.load.java.JvmAbi;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.psi.psiUtil.KtPsiUtilKt;

/** A declaration as Sextant reads it. One in a Java source has only a file and an offset, and a library's has no place. */
final class Declaration {
  /** Is the same for all uses of it. */
  String key;
  String file;
  int offset;
  int start;
  int end;
  int depth;
  String id;
  final List<String> aliases = new ArrayList<>();
  String name;
  String kind;
  String signature;
  final List<String> annotations = new ArrayList<>();
  /** The names that it has in Java, where those are others. */
  final List<String> javaNames = new ArrayList<>();
  /** For a library's, its qualified name in Java. */
  String library;

  static Declaration of(KtDeclaration source) {
    Declaration declaration = new Declaration();
    declaration.offset = nameOffset(source);
    declaration.start = source.getTextRange().getStartOffset();
    declaration.end = source.getTextRange().getEndOffset();
    declaration.name = source.getName() == null ? "" : source.getName();
    declaration.kind = kindOf(source);
    declaration.signature = signatureOf(source);
    for (KtAnnotationEntry annotation : source.getAnnotationEntries()) {
      declaration.annotations.add(String.valueOf(annotation.getShortName()));
    }
    for (KtClassOrObject outer = ownerOf(source); outer != null; outer = ownerOf(outer)) {
      declaration.depth++;
    }
    if (hasQualifiedName(source)) {
      declaration.addNames(source);
    }
    return declaration;
  }

  /** A constructor is at its keyword or its parenthesis, and a name in backticks begins after the first. */
  static int nameOffset(KtDeclaration source) {
    PsiElement name = switch (source) {
      case KtConstructor<?> constructor ->
          constructor.getConstructorKeyword() != null ? constructor.getConstructorKeyword() : constructor.getValueParameterList();
      case KtObjectDeclaration object when object.getNameIdentifier() == null -> object.getObjectKeyword();
      case KtNamedDeclaration named -> named.getNameIdentifier();
      default -> null;
    };
    return name == null ? source.getTextOffset() : startOf(name);
  }

  static int startOf(PsiElement name) {
    return name.getTextRange().getStartOffset() + (name.getText().startsWith("`") ? 1 : 0);
  }

  private static KtClassOrObject ownerOf(KtDeclaration source) {
    return KtPsiUtilKt.getContainingClassOrObject(source);
  }

  private static boolean hasQualifiedName(KtDeclaration source) {
    KtClassOrObject owner = ownerOf(source);
    if (source instanceof KtTypeParameter || source instanceof KtParameter parameter && !parameter.hasValOrVar()) {
      return false;
    }
    return owner == null ? source.getParent() instanceof KtFile : !(owner instanceof KtEnumEntry) && hasQualifiedName(owner);
  }

  private void addNames(KtDeclaration source) {
    KtClassOrObject owner = ownerOf(source);
    KtFile file = source.getContainingKtFile();
    String prefix = file.getPackageFqName().isRoot() ? "" : file.getPackageFqName().asString() + ".";
    if (source instanceof KtClassLikeDeclaration && !(source instanceof KtEnumEntry)) {
      id = owner == null ? prefix + name : owner.getFqName().asString() + "." + name;
      return;
    }
    String parameters = source instanceof KtFunction function ? parametersOf(function) : "";
    String javaOwner = owner == null ? prefix + Outlines.facadeOf(file) : owner.getFqName().asString();
    id = (owner == null ? prefix : javaOwner + "#") + name + parameters;
    if (owner == null) {
      aliases.add(javaOwner + "#" + name + parameters);
    } else if (owner instanceof KtObjectDeclaration object && object.isCompanion()) {
      aliases.add(ownerOf(owner).getFqName().asString() + "#" + name + parameters);
    }
    if (source instanceof KtCallableDeclaration callable && callable.getReceiverTypeReference() != null) {
      aliases.add(prefix + simpleName(callable.getReceiverTypeReference()) + "." + name);
    }
    addJavaNames(source);
    javaNames.forEach(javaName -> aliases.add(javaOwner + "#" + javaName + parameters));
  }

  private void addJavaNames(KtDeclaration source) {
    List<KtAnnotationEntry> entries = new ArrayList<>(source.getAnnotationEntries());
    if (source instanceof KtProperty property) {
      property.getAccessors().forEach(accessor -> entries.addAll(accessor.getAnnotationEntries()));
    }
    for (KtAnnotationEntry entry : entries) {
      String given = JvmFileClassUtil.INSTANCE.getLiteralStringFromAnnotation(entry);
      if (String.valueOf(entry.getShortName()).equals("JvmName") && given != null) {
        javaNames.add(given);
      }
    }
    if (source instanceof KtValVarKeywordOwner property && property.getValOrVarKeyword() != null) {
      javaNames.add(JvmAbi.getterName(name));
      if (property.getValOrVarKeyword().getText().equals("var")) {
        javaNames.add(JvmAbi.setterName(name));
      }
    }
    javaNames.remove(name);
  }

  /** A receiver comes first, as it does for Java. */
  private static String parametersOf(KtFunction function) {
    List<String> types = new ArrayList<>();
    if (function.getReceiverTypeReference() != null) {
      types.add(simpleName(function.getReceiverTypeReference()));
    }
    function.getValueParameters().forEach(it -> types.add(simpleName(it.getTypeReference()) + (it.isVarArg() ? "..." : "")));
    return "(" + String.join(",", types) + ")";
  }

  private static String simpleName(KtTypeReference reference) {
    KtTypeElement type = reference == null ? null : reference.getTypeElement();
    while (type instanceof KtNullableType nullable) {
      type = nullable.getInnerType();
    }
    return switch (type) {
      case KtUserType named -> String.valueOf(named.getReferencedName());
      case KtFunctionType function -> "Function" + function.getParameters().size();
      case null, default -> "Any";
    };
  }

  private static String kindOf(KtDeclaration source) {
    boolean isMember = ownerOf(source) != null;
    return switch (source) {
      case KtEnumEntry entry -> "constant";
      case KtClass type -> type.isInterface() ? "interface" : type.isEnum() ? "enum" : type.isAnnotation() ? "annotation" : "class";
      case KtObjectDeclaration object -> "class";
      case KtConstructor<?> constructor -> "constructor";
      case KtFunction function -> isMember ? "method" : "function";
      case KtClassLikeDeclaration alias -> "type";
      case KtTypeParameter parameter -> "type";
      case KtParameter parameter -> parameter.hasValOrVar() ? "field" : "variable";
      default -> source.hasModifier(KtTokens.CONST_KEYWORD) ? "constant" : isMember ? "field" : "variable";
    };
  }

  /** Returns the text up to the body or the value, without comments and annotations. */
  private static String signatureOf(KtDeclaration source) {
    StringBuilder signature = new StringBuilder();
    appendSignature(source, source, signature);
    String folded = signature.toString().replaceAll("\\s+", " ").replace("( ", "(").replaceAll(",? \\)", ")").strip();
    return source instanceof KtPrimaryConstructor && folded.startsWith("(") ? "constructor" + folded : folded.replaceAll("[,;]$", "");
  }

  private static void appendSignature(KtDeclaration source, PsiElement element, StringBuilder signature) {
    for (PsiElement child = element.getFirstChild(); child != null; child = child.getNextSibling()) {
      boolean endsHead = child instanceof KtClassBody || child instanceof KtBlockExpression || child instanceof KtPropertyAccessor
          || child instanceof KtPropertyDelegate || child.getNode().getElementType() == KtTokens.EQ && !(source instanceof KtTypeAlias);
      if (element == source && endsHead) {
        return;
      } else if (child instanceof PsiComment || child instanceof KtAnnotationEntry) {
        continue;
      } else if (child.getFirstChild() == null) {
        signature.append(child.getText());
      } else {
        appendSignature(source, child, signature);
      }
    }
  }

  /** Returns the declaration whose name begins at an offset, or null. */
  static KtDeclaration at(KtFile file, int offset) {
    KtDeclaration source = PsiTreeUtil.getParentOfType(file.findElementAt(offset), KtDeclaration.class);
    return source != null && nameOffset(source) == offset ? source : null;
  }
}
