package sextant.plugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.eclipse.jdt.core.Flags;
import org.eclipse.jdt.core.IField;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.ILocalVariable;
import org.eclipse.jdt.core.IMethod;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.ITypeParameter;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.Signature;

/** Spells the qualified names, kinds and signatures of elements. */
final class Names {
  private static final int WRITTEN_MODIFIERS =
      Flags.AccPublic
          | Flags.AccProtected
          | Flags.AccPrivate
          | Flags.AccStatic
          | Flags.AccFinal
          | Flags.AccAbstract;

  private Names() {}

  /** Returns a name such as {@code a.Cache#get(int)}, or null for what is declared in a body. */
  static String qualified(IJavaElement element) throws JavaModelException {
    if (element instanceof IType type) {
      for (IType outer = type; outer != null; outer = outer.getDeclaringType()) {
        if (outer.isLambda() || outer.isLocal() || outer.isAnonymous()) {
          return null;
        }
      }
      return type.getFullyQualifiedName('.');
    }
    if (!(element instanceof IField || element instanceof IMethod)) {
      return null;
    }
    String owner = qualified(element.getParent());
    if (owner == null) {
      return null;
    }
    String name = owner + "#" + element.getElementName();
    if (!(element instanceof IMethod method)) {
      return name;
    }
    String simple = parameters(method, Signature::getSimpleName);
    for (IMethod other : method.getDeclaringType().getMethods()) {
      // Such as f(java.util.Date) beside f(java.sql.Date).
      if (!other.equals(method)
          && other.getElementName().equals(method.getElementName())
          && !isSynthetic(other)
          && parameters(other, Signature::getSimpleName).equals(simple)) {
        String written = parameters(method, UnaryOperator.identity());
        // Or f(T) beside an f(T) whose T has another bound.
        return name + (written.equals(parameters(other, UnaryOperator.identity())) ? erasedParameters(method) : written);
      }
    }
    return name + simple;
  }

  /** Returns the name of a method as a stack trace has it, with bounds for type variables. */
  static List<String> aliases(IJavaElement element, String qualified) throws JavaModelException {
    if (qualified == null || !(element instanceof IMethod method)) {
      return List.of();
    }
    String erased = erasedParameters(method);
    boolean generic = !erased.equals(parameters(method, Signature::getSimpleName));
    return generic ? List.of(qualified.substring(0, qualified.indexOf('(')) + erased) : List.of();
  }

  static String erasedParameters(IMethod method) throws JavaModelException {
    List<ITypeParameter> variables = new ArrayList<>(List.of(method.getTypeParameters()));
    for (IType type = method.getDeclaringType(); type != null; type = type.getDeclaringType()) {
      variables.addAll(List.of(type.getTypeParameters()));
    }
    Map<String, String> bounds = new HashMap<>();
    for (ITypeParameter variable : variables) {
      String[] written = variable.getBoundsSignatures();
      bounds.putIfAbsent(variable.getElementName(), written.length == 0 ? "Object" : type(Signature.getTypeErasure(written[0])));
    }
    return parameters(
        method,
        type -> {
          for (int i = 0; i < bounds.size(); i++) {
            type = bounds.getOrDefault(type, type);
          }
          return Signature.getSimpleName(type);
        });
  }

  static String parameters(IMethod method, UnaryOperator<String> spell) throws JavaModelException {
    List<String> types = new ArrayList<>();
    for (String type : method.getParameterTypes()) {
      String element = Signature.toString(Signature.getTypeErasure(Signature.getElementType(type)));
      types.add(spell.apply(element.replace('$', '.')) + "[]".repeat(Signature.getArrayCount(type)));
    }
    String list = String.join(",", types);
    return "(" + (Flags.isVarargs(method.getFlags()) ? list.replaceAll("\\[]$", "...") : list) + ")";
  }

  static boolean isSynthetic(IJavaElement element) throws JavaModelException {
    return element instanceof IMethod method
            && method.isBinary()
            && (Flags.isSynthetic(method.getFlags()) || method.getElementName().startsWith("<"))
        || element instanceof IField field && Flags.isSynthetic(field.getFlags());
  }

  static String kind(IJavaElement element) throws JavaModelException {
    return switch (element) {
      case IType type -> kind(type.getFlags());
      case IMethod method -> method.isConstructor() ? "constructor" : "method";
      case IField field -> field.isEnumConstant() ? "constant" : "field";
      case ILocalVariable variable -> "variable";
      case ITypeParameter parameter -> "type";
      default -> "package";
    };
  }

  static String kind(int typeFlags) {
    if (Flags.isAnnotation(typeFlags)) {
      return "annotation";
    } else if (Flags.isInterface(typeFlags)) {
      return "interface";
    } else if (Flags.isEnum(typeFlags)) {
      return "enum";
    }
    return Flags.isRecord(typeFlags) ? "record" : "class";
  }

  static String signature(IJavaElement element) throws JavaModelException {
    String name = element.getElementName();
    return switch (element) {
      case IType type -> signature(type);
      case IMethod method -> signature(method);
      case IField field when field.isEnumConstant() -> name;
      case IField field -> modifiers(field.getFlags()) + type(field.getTypeSignature()) + " " + name;
      case ILocalVariable variable -> type(variable.getTypeSignature()) + " " + name;
      default -> name;
    };
  }

  private static String signature(IType type) throws JavaModelException {
    String parent = type.getSuperclassTypeSignature();
    boolean extendsOne = parent != null && !type.isEnum() && !type.isRecord() && !type(parent).equals("Object");
    return modifiers(type.getFlags() & ~(type.isInterface() ? Flags.AccAbstract : 0))
        + kind(type).replace("annotation", "@interface")
        + " "
        + type.getElementName()
        + typeParameters(type.getTypeParameters())
        + (type.isRecord() ? components(type) : "")
        + (extendsOne ? " extends " + type(parent) : "")
        + types(
            type.isInterface() ? " extends " : " implements ",
            type.isAnnotation() ? new String[0] : type.getSuperInterfaceTypeSignatures());
  }

  private static String components(IType record) throws JavaModelException {
    List<String> components = new ArrayList<>();
    for (IField component : record.getRecordComponents()) {
      components.add(type(component.getTypeSignature()) + " " + component.getElementName());
    }
    return "(" + String.join(", ", components) + ")";
  }

  private static String signature(IMethod method) throws JavaModelException {
    String[] types = method.getParameterTypes();
    String[] names = method.getParameterNames();
    List<String> parameters = new ArrayList<>();
    for (int i = 0; i < types.length; i++) {
      boolean varargs = i == types.length - 1 && Flags.isVarargs(method.getFlags());
      String type = varargs ? type(types[i]).replaceAll("\\[]$", "...") : type(types[i]);
      parameters.add(i < names.length ? type + " " + names[i] : type);
    }
    String generic = typeParameters(method.getTypeParameters());
    return modifiers(method.getFlags())
        + (generic.isEmpty() ? "" : generic + " ")
        + (method.isConstructor() ? "" : type(method.getReturnType()) + " ")
        + method.getElementName()
        + "("
        + String.join(", ", parameters)
        + ")"
        + types(" throws ", method.getExceptionTypes());
  }

  private static String typeParameters(ITypeParameter[] parameters) throws JavaModelException {
    List<String> spelled = new ArrayList<>();
    for (ITypeParameter parameter : parameters) {
      String bounds =
          Arrays.stream(parameter.getBoundsSignatures())
              .map(Names::type)
              .filter(bound -> !bound.equals("Object"))
              .collect(Collectors.joining(" & "));
      spelled.add(parameter.getElementName() + (bounds.isEmpty() ? "" : " extends " + bounds));
    }
    return spelled.isEmpty() ? "" : "<" + String.join(", ", spelled) + ">";
  }

  private static String types(String keyword, String[] signatures) {
    String list = Arrays.stream(signatures).map(Names::type).collect(Collectors.joining(", "));
    return list.isEmpty() ? "" : keyword + list;
  }

  private static String type(String signature) {
    return Signature.getSimpleName(Signature.toString(signature));
  }

  private static String modifiers(int flags) {
    String modifiers = Flags.toString(flags & WRITTEN_MODIFIERS);
    return modifiers.isEmpty() ? "" : modifiers + " ";
  }
}
