package sextant.plugin;

import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.dom.IMethodBinding;
import org.eclipse.jdt.core.dom.ITypeBinding;
import org.eclipse.jdt.core.dom.IVariableBinding;
import org.eclipse.jdt.core.dom.NodeFinder;
import org.eclipse.jdt.core.dom.SimpleName;

/** Gives the types that the compiler has inferred, with their type arguments as they are at a use. */
final class ResolvedTypes {
  private ResolvedTypes() {}

  /** Returns the type of the variable, or the result type of the method, that is named at an offset, or "". */
  static String at(String file, int offset, IProgressMonitor monitor) {
    if (!(NodeFinder.perform(Trees.parse(file, monitor), offset, 1) instanceof SimpleName name)) {
      return "";
    }
    return switch (name.resolveBinding()) {
      case IVariableBinding variable -> spell(variable.getType());
      case IMethodBinding method when !method.isConstructor() -> spell(method.getReturnType());
      case null, default -> "";
    };
  }

  /** The compiler has no name for a capture, an intersection or an anonymous class. */
  private static String spell(ITypeBinding type) {
    if (type == null || type.isRecovered()) {
      return "";
    }
    if (type.isCapture()) {
      return spell(type.getWildcard());
    }
    if (type.isAnonymous()) {
      return spell(type.getInterfaces().length > 0 ? type.getInterfaces()[0] : type.getSuperclass());
    }
    if (type.isArray()) {
      return spell(type.getComponentType()) + "[]";
    }
    if (type.isIntersectionType()) {
      return String.join(" & ", spellEach(type.getTypeBounds()));
    }
    if (type.isParameterizedType() && type.getTypeArguments().length > 0) {
      return spell(type.getErasure()) + "<" + String.join(", ", spellEach(type.getTypeArguments())) + ">";
    }
    return type.getQualifiedName().isEmpty() ? type.getName() : type.getQualifiedName();
  }

  private static String[] spellEach(ITypeBinding[] types) {
    String[] names = new String[types.length];
    for (int i = 0; i < types.length; i++) {
      names[i] = spell(types[i]);
    }
    return names;
  }
}
