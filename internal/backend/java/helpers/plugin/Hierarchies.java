package sextant.plugin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.ITypeHierarchy;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.dom.ITypeBinding;

/** Finds supertypes and subtypes, breadth first, each once. */
final class Hierarchies {
  /** The parent is an index in the same list, or -1. */
  record Relative(Declarations.Symbol symbol, int parent) {}

  /** The missing are the supertypes that are declared but do not resolve. */
  record Hierarchy(List<Relative> relatives, List<String> missing) {}

  private Hierarchies() {}

  /** Leaves out the subtypes that have no qualified name, of which the model lacks some. */
  static Hierarchy named(Commands.Target target, boolean subtypes, IProgressMonitor monitor) throws CoreException {
    Hierarchy found = new Hierarchy(new ArrayList<>(), new ArrayList<>());
    if (!(JavaCore.create(target.handle()) instanceof IType type)) {
      return subtypes ? found : aboveLocal(Trees.bind(target, monitor), monitor);
    }
    ITypeHierarchy hierarchy = subtypes ? type.newTypeHierarchy(monitor) : type.newSupertypeHierarchy(monitor);
    List<IType> reached = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (int parent = -1; parent < reached.size(); parent++) {
      Declarations.checkCancelled(monitor);
      IType from = parent < 0 ? type : reached.get(parent);
      if (!subtypes) {
        found.missing().addAll(unresolved(from, hierarchy.getSupertypes(from)));
      }
      for (IType next : subtypes ? hierarchy.getSubtypes(from) : hierarchy.getSupertypes(from)) {
        if (Names.qualified(next) != null && seen.add(next.getPath() + next.getFullyQualifiedName())) {
          reached.add(next);
          found.relatives().add(new Relative(Declarations.symbol(next), parent));
        }
      }
    }
    return found;
  }

  private static List<String> unresolved(IType type, IType[] supertypes) throws CoreException {
    return Stream.concat(Stream.ofNullable(type.getSuperclassName()), Stream.of(type.getSuperInterfaceNames()))
        .map(name -> name.replaceAll("<.*>", "").replaceAll(".*[.$\\s]", ""))
        .filter(name -> !name.equals("Object") && !name.isEmpty())
        .filter(name -> Stream.of(supertypes).noneMatch(s -> s.getElementName().endsWith(name)))
        .toList();
  }

  private static Hierarchy aboveLocal(Trees.Bound bound, IProgressMonitor monitor) throws CoreException {
    Hierarchy found = new Hierarchy(new ArrayList<>(), new ArrayList<>());
    List<ITypeBinding> reached = new ArrayList<>();
    for (int parent = -1; bound.binding() instanceof ITypeBinding type && parent < reached.size(); parent++) {
      for (ITypeBinding next : Keys.directSupertypes(parent < 0 ? type : reached.get(parent))) {
        Declarations.Symbol symbol = next.isRecovered() ? null : Trees.symbol(next, bound.tree(), monitor);
        if (symbol == null) {
          found.missing().add(next.getName());
        } else if (!reached.contains(next.getTypeDeclaration())) {
          reached.add(next.getTypeDeclaration());
          found.relatives().add(new Relative(symbol, parent));
        }
      }
    }
    return found;
  }

  /**
   * Returns the subtypes of a set of types that have no qualified name and are in the files. A parent is an index in
   * that set followed by the result.
   */
  static List<Relative> local(List<Commands.Target> family, List<String> files, IProgressMonitor monitor) {
    Map<String, Integer> indexes = new HashMap<>();
    for (int i = family.size() - 1; i >= 0; i--) {
      indexes.put(key(family.get(i), monitor), i);
    }
    List<Uses.LocalType> waiting = new ArrayList<>();
    Trees.usesIn(files, monitor).values().stream().filter(Objects::nonNull).forEach(uses -> waiting.addAll(uses.localTypes));
    List<Relative> found = new ArrayList<>();
    for (int before = -1; before < found.size(); ) {
      before = found.size();
      for (Uses.LocalType type : waiting) {
        Integer parent = type.supertypes().stream().map(indexes::get).filter(Objects::nonNull).min(Integer::compare).orElse(null);
        if (parent != null && indexes.putIfAbsent(type.key(), family.size() + found.size()) == null) {
          found.add(new Relative(type.symbol(), parent));
        }
      }
    }
    return found;
  }

  private static String key(Commands.Target target, IProgressMonitor monitor) {
    if (JavaCore.create(target.handle()) instanceof IType type) {
      return (type.isBinary() ? "" : type.getPath() + ":") + type.getFullyQualifiedName('$');
    }
    Trees.Bound bound = Trees.bind(target, monitor);
    return bound.binding() == null ? "" : new Keys(bound.tree()).of(bound.binding());
  }

  /** Returns the members of a name that the nearest supertypes of a type declare. */
  static List<Declarations.Symbol> inherited(String handle, String name, IProgressMonitor monitor) throws CoreException {
    List<Declarations.Symbol> members = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (Relative relative : named(new Commands.Target(handle, null, 0), false, monitor).relatives()) {
      for (IJavaElement member : Declarations.members((IType) JavaCore.create(relative.symbol().handle))) {
        if (member.getElementName().equals(name) && seen.add(Names.qualified(member).replaceAll(".*#", ""))) {
          members.add(Declarations.symbol(member));
        }
      }
    }
    return members;
  }
}
