package sextant.kotlin;

import com.intellij.psi.*;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.lang.model.SourceVersion;
import org.jetbrains.kotlin.analysis.api.projectStructure.KaModule;
import org.jetbrains.kotlin.asJava.LightClassUtilsKt;
import org.jetbrains.kotlin.asJava.classes.KtLightClassForFacade;
import org.jetbrains.kotlin.asJava.elements.KtLightElement;
import org.jetbrains.kotlin.asJava.elements.KtLightMember;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.light.classes.symbol.classes.SymbolLightClassForFacade;
import org.jetbrains.kotlin.light.classes.symbol.classes.SymbolLightClassUtilsKt;
import org.jetbrains.kotlin.psi.*;

/** Writes the classes of a Kotlin file as Java sees them, without bodies, so that Java's compiler needs no build. */
final class Stubs {
  /** Ties the name at an offset of a stub to the key of the declaration that it stands for. */
  record Origin(int offset, String key) {}

  /** The path is below a source folder. */
  record Stub(String path, String text, List<Origin> origins) {}

  private final StringBuilder text = new StringBuilder();
  private final List<Origin> origins = new ArrayList<>();

  private Stubs() {}

  static List<Stub> of(KtFile file) {
    List<Stub> stubs = new ArrayList<>();
    for (PsiClass type : classesOf(file)) {
      if (type != null && SourceVersion.isName(String.valueOf(type.getQualifiedName()))) {
        Stubs stub = new Stubs();
        if (!file.getPackageFqName().isRoot()) {
          stub.text.append("package ").append(file.getPackageFqName().asString()).append(";\n");
        }
        stub.writeClass(type);
        stubs.add(new Stub(type.getQualifiedName().replace('.', '/') + ".java", stub.text.toString(), stub.origins));
      }
    }
    return stubs;
  }

  /** Has null for one that Java cannot see. Those of a common source set are made in the JVM's, for its actual types. */
  private static List<PsiClass> classesOf(KtFile file) {
    KaModule jvm = Platforms.jvmModuleOf(file);
    List<PsiClass> classes = new ArrayList<>();
    PsiClass own = LightClassUtilsKt.findFacadeClass(file);
    classes.add(jvm != null && own instanceof KtLightClassForFacade facade
        ? new SymbolLightClassForFacade(facade.getFacadeClassFqName(), facade.getFiles(), jvm) : own);
    for (KtDeclaration declaration : file.getDeclarations()) {
      if (declaration instanceof KtClassOrObject type) {
        PsiClass light = LightClassUtilsKt.toLightClass(type);
        classes.add(jvm == null || light == null ? light : SymbolLightClassUtilsKt.createSymbolLightClassNoCache(type, jvm));
      }
    }
    return classes;
  }

  private void writeClass(PsiClass type) {
    boolean isPlain = !type.isInterface() && !type.isEnum();
    writeModifiers(type, isPlain ? "public protected private static abstract final" : "public protected private");
    text.append(type.isAnnotationType() ? "@interface " : type.isInterface() ? "interface " : type.isEnum() ? "enum " : "class ");
    writeName(type);
    if (!type.isAnnotationType()) {
      writeTypeParameters(type);
      if (!type.isEnum() && !type.isRecord()) {
        writeTypes(" extends ", type.getExtendsListTypes());
      }
      writeTypes(" implements ", type.getImplementsListTypes());
    }
    text.append(" {\n");
    if (type.isEnum()) {
      Arrays.stream(type.getFields()).filter(field -> field instanceof PsiEnumConstant && isNameable(field)).forEach(constant -> {
        writeName(constant);
        text.append(",\n");
      });
      text.append(";\n");
    }
    Arrays.stream(type.getFields()).filter(it -> !(it instanceof PsiEnumConstant) && isVisible(it)).forEach(this::writeField);
    for (PsiMethod method : type.getMethods()) {
      boolean isImplied = type.isEnum() && (method.isConstructor() || method.getName().matches("values|valueOf"));
      if (!isImplied && (method.isConstructor() || isVisible(method))) {
        writeOverloads(type, method);
      }
    }
    Arrays.stream(type.getInnerClasses()).filter(Stubs::isNameable).forEach(this::writeClass);
    text.append("}\n");
  }

  private static boolean isNameable(PsiMember member) {
    return member.getName() != null && SourceVersion.isName(member.getName());
  }

  private static boolean isVisible(PsiMember member) {
    return isNameable(member) && !member.hasModifierProperty(PsiModifier.PRIVATE);
  }

  private void writeField(PsiField field) {
    writeModifiers(field, "public protected static final");
    text.append(field.getType().getCanonicalText()).append(' ');
    writeName(field);
    String value = switch (field.hasModifierProperty(PsiModifier.STATIC) ? field.computeConstantValue() : null) {
      case String string -> string.chars().mapToObj(Stubs::escape).collect(Collectors.joining("", "\"", "\""));
      case Character character -> "'" + escape(character) + "'";
      case Double number when !Double.isFinite(number) -> "1.0 / 0";
      case Float number -> Float.isFinite(number) ? number + "f" : "1f / 0";
      case Long number -> number + "L";
      case null -> "(" + field.getType().getCanonicalText() + ") new java.lang.Object()";
      case Object other -> other.toString();
    };
    text.append(" = ").append(value).append(";\n");
  }

  private static String escape(int unit) {
    return unit < 256 ? String.format("\\%03o", unit) : String.format("\\u%04x", unit);
  }

  /** A light class lacks those of @JvmOverloads if the default values are in an expected declaration. */
  private void writeOverloads(PsiClass owner, PsiMethod method) {
    List<PsiParameter> parameters = new ArrayList<>(List.of(method.getParameterList().getParameters()));
    writeMethod(owner, method, parameters);
    if (originOf(method) instanceof KtFunction function && function.hasModifier(KtTokens.ACTUAL_KEYWORD)
        && function.getAnnotationEntries().stream().anyMatch(it -> String.valueOf(it.getShortName()).equals("JvmOverloads"))) {
      for (String optional : Counterparts.optionalParameters(function).reversed()) {
        if (parameters.removeIf(parameter -> parameter.getName().equals(optional))) {
          writeMethod(owner, method, parameters);
        }
      }
    }
  }

  private void writeMethod(PsiClass owner, PsiMethod method, List<PsiParameter> declared) {
    boolean isAbstract = method.hasModifierProperty(PsiModifier.ABSTRACT) && !owner.isEnum();
    writeModifiers(method, "public protected private static final");
    if (isAbstract && !owner.isInterface()) {
      text.append("abstract ");
    } else if (!isAbstract && owner.isInterface() && !method.hasModifierProperty(PsiModifier.STATIC)) {
      text.append("default ");
    }
    writeTypeParameters(method);
    if (method.getReturnType() != null) {
      text.append(method.getReturnType().getCanonicalText()).append(' ');
    }
    writeName(method);
    List<String> parameters = new ArrayList<>();
    for (PsiParameter parameter : declared) {
      parameters.add(parameter.getType().getCanonicalText() + " p" + parameters.size());
    }
    text.append('(').append(String.join(", ", parameters)).append(')');
    writeTypes(" throws ", method.getThrowsList().getReferencedTypes());
    if (owner.isAnnotationType()) {
      boolean isOptional = originOf(method) instanceof KtParameter parameter && (parameter.hasDefaultValue() || parameter.isVarArg());
      text.append(isOptional ? " default " + anyValue(method.getReturnType()) + ";\n" : ";\n");
    } else {
      text.append(isAbstract ? ";\n" : " { throw null; }\n");
    }
  }

  /** Returns a value that an annotation's element can have. The compiler forgets a default of the wrong type. */
  private static String anyValue(PsiType type) {
    if (!(type instanceof PsiClassType named)) {
      return type instanceof PsiArrayType ? "{}" : PsiTypes.booleanType().equals(type) ? "false" : "0";
    }
    String name = named.getCanonicalText().replaceAll("<.*", "");
    PsiClass declared = named.resolve();
    if (name.equals("java.lang.Class")) {
      String bound = named.getCanonicalText().replaceAll("^[^<]*<?(\\? extends |\\?)?|[<>].*", "");
      return (bound.isEmpty() ? "java.lang.Object" : bound) + ".class";
    }
    if (declared != null && declared.isEnum()) {
      return Arrays.stream(declared.getFields()).filter(PsiEnumConstant.class::isInstance)
          .map(constant -> name + "." + constant.getName()).findFirst().orElse("null");
    }
    return name.equals("java.lang.String") ? "\"\"" : "@" + name;
  }

  private void writeModifiers(PsiModifierListOwner owner, String allowed) {
    Arrays.stream(allowed.split(" ")).filter(owner::hasModifierProperty).forEach(modifier -> text.append(modifier).append(' '));
  }

  private void writeTypeParameters(PsiTypeParameterListOwner owner) {
    List<String> parameters = new ArrayList<>();
    for (PsiTypeParameter parameter : owner.getTypeParameters()) {
      String bounds = Arrays.stream(parameter.getExtendsListTypes()).map(PsiType::getCanonicalText).collect(Collectors.joining(" & "));
      parameters.add(parameter.getName() + (bounds.isEmpty() ? "" : " extends " + bounds));
    }
    if (!parameters.isEmpty()) {
      text.append('<').append(String.join(", ", parameters)).append("> ");
    }
  }

  private void writeTypes(String keyword, PsiClassType[] types) {
    if (types.length > 0) {
      text.append(keyword).append(Arrays.stream(types).map(PsiType::getCanonicalText).collect(Collectors.joining(", ")));
    }
  }

  private void writeName(PsiMember member) {
    KtDeclaration origin = originOf(member);
    if (origin != null && !origin.getContainingKtFile().isCompiled()) {
      origins.add(new Origin(text.length(), Targets.keyOf(origin)));
    }
    text.append(member.getName());
  }

  private static KtDeclaration originOf(PsiMember member) {
    PsiElement origin = member instanceof KtLightElement<?, ?> light ? light.getKotlinOrigin() : null;
    if (origin == null && member instanceof KtLightMember<?> light && light.getLightMemberOrigin() != null) {
      origin = light.getLightMemberOrigin().getOriginalElement();
    }
    return origin instanceof KtPropertyAccessor accessor ? accessor.getProperty() : origin instanceof KtDeclaration own ? own : null;
  }
}
