package sextant.plugin;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.dom.*;

/** Finds all the methods that overriding ties to one, within a type and its subtypes. */
final class OverrideGroups {
  /** An outer member's type was not examined, so more may be tied to it. The missing are its supertypes that do not resolve. */
  record Member(String key, Declarations.Symbol symbol, boolean outer, List<String> missing) {}

  private record Method(IMethodBinding binding, CompilationUnit tree, String owner) {}

  private final Map<String, Method> methods = new HashMap<>();
  private final Map<String, Set<String>> ties = new HashMap<>();
  private final Set<String> examined = new HashSet<>();
  private String name;

  private OverrideGroups() {}

  /** The targets are the copies of one method. The handles are the named subtypes of its type, and the files hold the others. */
  static List<Member> of(List<Commands.Target> targets, List<String> handles, List<String> files, IProgressMonitor monitor)
      throws CoreException {
    OverrideGroups search = new OverrideGroups();
    List<String> reached = new ArrayList<>();
    for (Commands.Target target : targets) {
      Trees.Bound bound = Trees.bind(target, monitor);
      if (Overrides.methodOf(bound.binding()) instanceof IMethodBinding method) {
        search.name = method.getName();
        reached.add(search.note(method, bound.tree()));
        search.examine(method.getDeclaringClass(), bound.tree());
      }
    }
    for (List<IJavaElement> types
        : handles.stream().map(JavaCore::create).collect(Collectors.groupingBy(IJavaElement::getJavaProject)).values()) {
      for (IBinding type : Trees.parser(types.getFirst().getJavaProject()).createBindings(types.toArray(IJavaElement[]::new), monitor)) {
        if (type instanceof ITypeBinding subtype) {
          search.examine(subtype, null);
        }
      }
    }
    Set<String> above = Set.copyOf(search.examined);
    for (String file : files) {
      CompilationUnit tree = Trees.parse(file, monitor);
      Keys keys = new Keys(tree);
      Overrides.localTypes(tree).stream()
          .filter(type -> Keys.lineage(type).stream().map(keys::of).anyMatch(above::contains))
          .forEach(subtype -> search.examine(subtype, tree));
    }
    Map<String, Member> members = new LinkedHashMap<>();
    for (int i = 0; i < reached.size(); i++) {
      Declarations.checkCancelled(monitor);
      String key = reached.get(i);
      if (!members.containsKey(key)) {
        members.put(key, search.member(key, monitor));
        // Two methods that override one of a library do not depend on each other.
        if (search.methods.get(key).binding().getDeclaringClass().getTypeDeclaration().isFromSource()) {
          reached.addAll(search.ties.getOrDefault(key, Set.of()).stream().sorted().toList());
        }
      }
    }
    return members.values().stream().filter(member -> member.symbol() != null).toList();
  }

  private String note(IMethodBinding method, CompilationUnit tree) {
    Keys keys = new Keys(tree);
    methods.putIfAbsent(keys.of(method), new Method(method, tree, keys.of(method.getDeclaringClass())));
    return keys.of(method);
  }

  private void examine(ITypeBinding subtype, CompilationUnit tree) {
    examined.add(new Keys(tree).of(subtype));
    for (IMethodBinding above : Keys.lineage(subtype).stream().flatMap(type -> Overrides.named(type, name)).toList()) {
      if (Overrides.implementation(subtype, above) instanceof IMethodBinding below) {
        String upper = note(above, tree);
        String lower = note(below, tree);
        ties.computeIfAbsent(upper, absent -> new HashSet<>()).add(lower);
        ties.computeIfAbsent(lower, absent -> new HashSet<>()).add(upper);
      }
    }
  }

  private Member member(String key, IProgressMonitor monitor) throws CoreException {
    Method method = methods.get(key);
    List<String> missing = Keys.lineage(method.binding().getDeclaringClass()).stream()
        .filter(ITypeBinding::isRecovered).map(ITypeBinding::getName).toList();
    return new Member(key, Overrides.symbol(method.binding(), method.tree(), monitor), !examined.contains(method.owner()), missing);
  }

  /** Returns the uses of the methods of a name that have one of the keys. */
  static List<References.Match> uses(String name, List<String> keys, List<String> files, IProgressMonitor monitor) {
    Set<String> own = Set.copyOf(keys);
    return References.matching(name, true, files, use -> !Collections.disjoint(use.keys(), own), monitor);
  }
}
