package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.eclipse.jdt.core.Flags;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.IModuleDescription;
import org.eclipse.jdt.core.IPackageFragmentRoot;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.dom.*;
import org.eclipse.jdt.core.search.IJavaSearchConstants;
import org.eclipse.jdt.core.search.SearchEngine;
import org.eclipse.jdt.core.search.SearchPattern;
import org.eclipse.jdt.core.search.TypeNameMatch;
import org.eclipse.jdt.core.search.TypeNameMatchRequestor;

/** Tells which type a simple name means, or could mean with an import. */
final class TypeNames {
  private TypeNames() {}

  static IType find(IJavaProject project, String qualified) {
    try {
      return project.findType(qualified);
    } catch (JavaModelException failure) {
      throw new IllegalStateException(failure);
    }
  }

  /** Reports whether a type is in a package that the JDK does not export. The search finds those too. */
  static boolean isInternal(IType type) {
    IPackageFragmentRoot root = (IPackageFragmentRoot) type.getAncestor(IJavaElement.PACKAGE_FRAGMENT_ROOT);
    IModuleDescription module = root.getPath().lastSegment().equals("jrt-fs.jar") ? root.getModuleDescription() : null;
    try {
      // With no module to export to, the packages for its friends would count too.
      return module != null && !List.of(module.getExportedPackageNames(module)).contains(type.getPackageFragment().getElementName());
    } catch (JavaModelException failure) {
      throw new IllegalStateException(failure);
    }
  }

  /** Returns the qualified name of what a name means at a node: itself for a type parameter, and null for nothing. */
  static String meaning(Draft draft, ASTNode at, String name) {
    for (ASTNode node = at; node != null; node = node.getParent()) {
      List<ITypeBinding> visible = new ArrayList<>();
      if (node instanceof MethodDeclaration method && method.resolveBinding() != null) {
        visible.addAll(List.of(method.resolveBinding().getTypeParameters()));
      } else if (typeOf(node) instanceof ITypeBinding type) {
        visible.add(type);
        visible.addAll(List.of(type.getTypeParameters()));
        Keys.lineage(type).forEach(above -> visible.addAll(List.of(above.getTypeDeclaration().getDeclaredTypes())));
      }
      for (ITypeBinding type : visible) {
        if (type.getName().equals(name)) {
          return Keys.isLocal(type) ? name : type.getQualifiedName();
        }
      }
    }
    List<String> candidates = new ArrayList<>(List.of(draft.packageName().isEmpty() ? name : draft.packageName() + "." + name));
    for (ImportDeclaration declaration : draft.importDeclarations()) {
      String imported = declaration.getName().getFullyQualifiedName();
      if (declaration.isOnDemand()) {
        candidates.add(imported + "." + name);
      } else if (imported.endsWith("." + name)) {
        candidates.addFirst(imported);
      }
    }
    candidates.add("java.lang." + name);
    return candidates.stream().filter(candidate -> find(draft.project(), candidate) != null).findFirst().orElse(null);
  }

  /** Returns the type that a node declares, or null. */
  static ITypeBinding typeOf(ASTNode node) {
    return node instanceof AbstractTypeDeclaration type ? type.resolveBinding()
        : node instanceof AnonymousClassDeclaration body ? body.resolveBinding() : null;
  }

  /** Returns the qualified names of the public types of a name. */
  static List<String> importable(IJavaProject project, String name) {
    TreeSet<String> found = new TreeSet<>();
    TypeNameMatchRequestor collect =
        new TypeNameMatchRequestor() {
          @Override
          public void acceptTypeNameMatch(TypeNameMatch match) {
            if (Flags.isPublic(match.getModifiers()) && !isInternal(match.getType())) {
              found.add(match.getFullyQualifiedName());
            }
          }
        };
    int exact = SearchPattern.R_EXACT_MATCH | SearchPattern.R_CASE_SENSITIVE;
    try {
      new SearchEngine()
          .searchAllTypeNames(
              null, exact, name.toCharArray(), exact, IJavaSearchConstants.TYPE,
                  SearchEngine.createJavaSearchScope(new IJavaElement[] {project}),
              collect, IJavaSearchConstants.WAIT_UNTIL_READY_TO_SEARCH, null);
    } catch (JavaModelException failure) {
      throw new IllegalStateException(failure);
    }
    return List.copyOf(found);
  }
}
