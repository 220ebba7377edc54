package sextant.plugin;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.dom.*;

/** Finds the methods that override a method, and those that it overrides. */
final class Overrides {
  /** The type is null if the declaration does not compile. A lambda can implement a functional method or type. */
  record Owner(Declarations.Symbol type, boolean overridable, boolean functional) {}

  private final Set<String> own = new HashSet<>();
  private final Map<String, Declarations.Symbol> found = new LinkedHashMap<>();
  private final IProgressMonitor monitor;
  private String name;

  private Overrides(IProgressMonitor monitor) {
    this.monitor = monitor;
  }

  /** A record's component stands for its accessor. */
  static IMethodBinding methodOf(IBinding binding) {
    if (binding instanceof IVariableBinding field && field.isField() && field.getDeclaringClass().isRecord()) {
      return named(field.getDeclaringClass(), field.getName())
          .filter(method -> method.getParameterTypes().length == 0).findFirst().orElse(null);
    }
    return binding instanceof IMethodBinding method && isVirtual(method) ? method : null;
  }

  private static boolean isVirtual(IMethodBinding method) {
    return !method.isConstructor() && !Keys.isStatic(method) && !Modifier.isPrivate(method.getModifiers());
  }

  static Stream<IMethodBinding> named(ITypeBinding type, String name) {
    return Stream.of(type.getDeclaredMethods()).filter(method -> method.getName().equals(name) && isVirtual(method));
  }

  static Owner owner(Commands.Target target, IProgressMonitor monitor) throws CoreException {
    Trees.Bound bound = Trees.bind(target, monitor);
    IMethodBinding method = methodOf(bound.binding());
    if (method == null) {
      boolean functional = bound.binding() instanceof ITypeBinding type && type.getFunctionalInterfaceMethod() != null;
      return new Owner(null, bound.binding() == null, functional);
    }
    ITypeBinding type = method.getDeclaringClass();
    IMethodBinding single = type.getFunctionalInterfaceMethod();
    boolean functional = single != null && single.getMethodDeclaration().isEqualTo(method.getMethodDeclaration());
    return new Owner(Trees.symbol(type, bound.tree(), monitor), true, functional);
  }

  /**
   * The targets are the copies of one method. The handles are the named subtypes of its type, and
   * the files hold the others.
   */
  static List<Declarations.Symbol> find(
      List<Commands.Target> targets, boolean down, List<String> handles, List<String> files, IProgressMonitor monitor)
      throws CoreException {
    Overrides search = new Overrides(monitor);
    for (Commands.Target target : targets) {
      Trees.Bound bound = Trees.bind(target, monitor);
      if (methodOf(bound.binding()) instanceof IMethodBinding method) {
        search.name = method.getName();
        search.own.add(new Keys(bound.tree()).of(method));
        for (IMethodBinding above : down ? List.<IMethodBinding>of() : Keys.overridden(method)) {
          search.add(above, bound.tree());
        }
      }
    }
    for (List<IJavaElement> types
        : handles.stream().map(JavaCore::create).collect(Collectors.groupingBy(IJavaElement::getJavaProject)).values()) {
      for (IBinding type : Trees.parser(types.getFirst().getJavaProject()).createBindings(types.toArray(IJavaElement[]::new), monitor)) {
        if (type instanceof ITypeBinding subtype) {
          search.examine(subtype, null, down);
        }
      }
    }
    for (String file : files) {
      CompilationUnit tree = Trees.parse(file, monitor);
      for (ITypeBinding subtype : localTypes(tree)) {
        search.examine(subtype, tree, down);
      }
    }
    return List.copyOf(search.found.values());
  }

  static List<ITypeBinding> localTypes(CompilationUnit tree) {
    List<ITypeBinding> types = new ArrayList<>();
    tree.accept(
        new ASTVisitor() {
          @Override
          public void preVisit(ASTNode node) {
            if (node instanceof AnonymousClassDeclaration body) {
              types.add(body.resolveBinding());
            } else if (node instanceof AbstractTypeDeclaration type) {
              types.add(type.resolveBinding());
            }
          }
        });
    return types.stream().filter(Objects::nonNull).filter(Keys::isLocal).toList();
  }

  /** A class may also implement an interface with a method that it inherits from a class that knows nothing of it. */
  private void examine(ITypeBinding subtype, CompilationUnit tree, boolean down) throws CoreException {
    Declarations.checkCancelled(monitor);
    Keys keys = new Keys(tree);
    List<IMethodBinding> visible = Keys.lineage(subtype).stream().flatMap(type -> named(type, name)).toList();
    for (IMethodBinding above : visible) {
      IMethodBinding below = implementation(subtype, above);
      if (below != null && own.contains(keys.of(down ? above : below)) && !own.contains(keys.of(down ? below : above))) {
        add(down ? below : above, tree);
      }
    }
  }

  static IMethodBinding implementation(ITypeBinding subtype, IMethodBinding above) {
    for (ITypeBinding type = subtype; type != null; type = above.getDeclaringClass().isInterface() ? type.getSuperclass() : null) {
      for (IMethodBinding method : named(type, above.getName()).toList()) {
        if (type == subtype ? method.overrides(above)
            : Modifier.isPublic(method.getModifiers()) && erasures(method).equals(erasures(above))) {
          return method;
        }
      }
    }
    return null;
  }

  private static List<String> erasures(IMethodBinding method) {
    return Stream.of(method.getParameterTypes()).map(type -> type.getErasure().getKey()).toList();
  }

  private void add(IMethodBinding method, CompilationUnit tree) throws CoreException {
    String key = new Keys(tree).of(method);
    if (!found.containsKey(key) && symbol(method, tree, monitor) instanceof Declarations.Symbol symbol) {
      found.put(key, symbol);
    }
  }

  static Declarations.Symbol symbol(IMethodBinding method, CompilationUnit tree, IProgressMonitor monitor) throws CoreException {
    // Placing a library's method is slow, and is left for those that an answer shows.
    boolean binary = !method.getDeclaringClass().getTypeDeclaration().isFromSource();
    IJavaElement element = binary ? method.getMethodDeclaration().getJavaElement() : null;
    return element != null && element.exists() ? Declarations.symbol(element) : Trees.symbol(method, tree, monitor);
  }

  /** Returns the lambdas and method references in the files that implement a method. */
  static List<References.Match> lambdas(List<Commands.Target> targets, List<String> files, IProgressMonitor monitor) {
    Set<String> own = new HashSet<>();
    for (Commands.Target target : targets) {
      Trees.Bound bound = Trees.bind(target, monitor);
      if (bound.binding() != null) {
        own.add(new Keys(bound.tree()).of(bound.binding()));
      }
    }
    List<References.Match> matches = new ArrayList<>();
    Trees.usesIn(files, monitor)
        .forEach(
            (file, uses) -> {
              if (uses == null) {
                matches.add(new References.Match(file, 0, 0, null, "unread", null));
                return;
              }
              uses.lambdas.stream()
                  .filter(lambda -> lambda.keys().stream().anyMatch(own::contains))
                  .forEach(lambda -> matches.add(new References.Match(file, lambda.offset(), 0, null, null, null)));
            });
    return matches;
  }
}
