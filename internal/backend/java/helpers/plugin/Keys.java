package sextant.plugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.dom.ASTNode;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.core.dom.IBinding;
import org.eclipse.jdt.core.dom.IMethodBinding;
import org.eclipse.jdt.core.dom.ITypeBinding;
import org.eclipse.jdt.core.dom.IVariableBinding;
import org.eclipse.jdt.core.dom.Modifier;

/**
 * Gives each declaration a key that is the same in every file that uses it. The compiler's own keys
 * confuse what is declared in bodies, and classes of one name in separate modules.
 */
final class Keys {
  private final CompilationUnit tree;
  private final Map<IBinding, String> known = new LinkedHashMap<>();

  /** The tree is that of the bindings, or null if they are from none. */
  Keys(CompilationUnit tree) {
    this.tree = tree;
  }

  /** Returns the generic declaration, and for the parameter of a compact constructor its field. */
  static IBinding declaration(IBinding binding) {
    return switch (binding) {
      case ITypeBinding type -> (type.isArray() ? type.getElementType() : type).getTypeDeclaration();
      case IMethodBinding method -> method.getMethodDeclaration();
      case IVariableBinding variable
          when variable.isParameter()
              && variable.getDeclaringMethod() != null
              && variable.getDeclaringMethod().isCompactConstructor() ->
          component(variable.getDeclaringMethod().getDeclaringClass(), variable);
      case IVariableBinding variable -> variable.getVariableDeclaration();
      default -> binding;
    };
  }

  /** Returns the field of a record that has the name of a member, or else that member. */
  static IBinding component(ITypeBinding record, IBinding member) {
    for (IVariableBinding field : record.getDeclaredFields()) {
      if (record.isRecord() && field.getName().equals(member.getName()) && !isStatic(field)) {
        return field;
      }
    }
    return member;
  }

  static boolean isStatic(IBinding binding) {
    return Modifier.isStatic(binding.getModifiers());
  }

  static ITypeBinding owner(IBinding binding) {
    return switch (binding) {
      case ITypeBinding type -> type.getDeclaringClass();
      case IMethodBinding method -> method.getDeclaringClass();
      case IVariableBinding variable -> variable.getDeclaringClass();
      default -> null;
    };
  }

  /** Reports whether a declaration has no qualified name. */
  static boolean isLocal(IBinding binding) {
    if (binding instanceof ITypeBinding type && (type.isLocal() || type.isTypeVariable())) {
      return true;
    }
    return owner(binding) == null ? binding instanceof IVariableBinding : isLocal(owner(binding));
  }

  String of(IBinding used) {
    IBinding binding = declaration(used);
    String key = known.get(binding);
    if (key == null) {
      key = compute(binding);
      known.put(binding, key);
    }
    return key;
  }

  private String compute(IBinding binding) {
    ITypeBinding owner = owner(binding);
    if (binding instanceof IMethodBinding method) {
      return Arrays.stream(method.getParameterTypes())
          .map(type -> type.getErasure().getBinaryName())
          .collect(Collectors.joining(",", of(owner) + "#" + method.getName() + "(", ")"));
    }
    if (binding instanceof IVariableBinding && owner != null) {
      return of(owner) + "#" + binding.getName();
    }
    if (isLocal(binding)) {
      ASTNode node = tree == null ? null : tree.findDeclaringNode(binding);
      return node == null ? binding.getKey() : tree.getJavaElement().getPath() + "@" + node.getStartPosition();
    }
    if (binding instanceof ITypeBinding type) {
      // All versions of a library's class are one.
      IJavaElement element = type.isFromSource() ? type.getJavaElement() : null;
      return (element == null ? "" : element.getPath() + ":") + type.getBinaryName();
    }
    return binding.getKey();
  }

  /** A static import names all the members of one name. */
  String imported(IBinding member) {
    return "import " + of(owner(member)) + "#" + member.getName();
  }

  static List<ITypeBinding> directSupertypes(ITypeBinding type) {
    List<ITypeBinding> supertypes = new ArrayList<>(List.of(type.getInterfaces()));
    if (type.getSuperclass() != null) {
      supertypes.add(type.getSuperclass());
    }
    return supertypes;
  }

  /** Returns a type and then all its supertypes, with their type arguments. */
  static List<ITypeBinding> lineage(ITypeBinding type) {
    List<ITypeBinding> types = new ArrayList<>(List.of(type));
    for (int i = 0; i < types.size(); i++) {
      directSupertypes(types.get(i)).stream().filter(next -> !types.contains(next)).forEach(types::add);
    }
    return types;
  }

  /** Returns the methods that a method overrides, the nearest first. */
  static List<IMethodBinding> overridden(IMethodBinding method) {
    if (method.isConstructor() || isStatic(method)) {
      return List.of();
    }
    return lineage(method.getDeclaringClass()).stream()
        .skip(1)
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .filter(other -> other.getName().equals(method.getName()) && method.overrides(other))
        .toList();
  }
}
