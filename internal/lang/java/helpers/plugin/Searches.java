package sextant.plugin;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.ITypeHierarchy;
import org.eclipse.jdt.core.search.FieldReferenceMatch;
import org.eclipse.jdt.core.search.IJavaSearchConstants;
import org.eclipse.jdt.core.search.IJavaSearchScope;
import org.eclipse.jdt.core.search.LocalVariableReferenceMatch;
import org.eclipse.jdt.core.search.SearchEngine;
import org.eclipse.jdt.core.search.SearchMatch;
import org.eclipse.jdt.core.search.SearchParticipant;
import org.eclipse.jdt.core.search.SearchPattern;
import org.eclipse.jdt.core.search.SearchRequestor;

/** Finds references and hierarchies across all projects. */
final class Searches {
  /** A match is uncertain when errors around it keep the compiler from binding the name. */
  record Match(
      String file,
      int offset,
      int length,
      boolean read,
      boolean write,
      boolean doc,
      boolean uncertain,
      String enclosing) {}

  /** The parent is an index in the same list, or -1. */
  record Relative(Declarations.Symbol symbol, int depth, int parent) {}

  /** The missing are the supertypes that are declared but do not resolve. */
  record Hierarchy(List<Relative> relatives, List<String> missing) {}

  private Searches() {}

  static List<Match> references(IJavaElement element, boolean libraries, IProgressMonitor monitor)
      throws CoreException {
    int rule =
        SearchPattern.R_EXACT_MATCH | SearchPattern.R_CASE_SENSITIVE | SearchPattern.R_ERASURE_MATCH;
    int places = IJavaSearchScope.SOURCES;
    if (libraries) {
      places |= IJavaSearchScope.APPLICATION_LIBRARIES | IJavaSearchScope.SYSTEM_LIBRARIES;
    }
    List<Match> matches = new ArrayList<>();
    new SearchEngine()
        .search(
            SearchPattern.createPattern(element, IJavaSearchConstants.REFERENCES, rule),
            new SearchParticipant[] {SearchEngine.getDefaultSearchParticipant()},
            SearchEngine.createJavaSearchScope(Projects.all(), places),
            new SearchRequestor() {
              @Override
              public void acceptSearchMatch(SearchMatch match) throws CoreException {
                matches.add(convert(match));
              }
            },
            monitor);
    return matches;
  }

  private static Match convert(SearchMatch match) throws CoreException {
    IJavaElement element = (IJavaElement) match.getElement();
    String enclosing = null;
    for (IJavaElement e = element; e != null && enclosing == null; e = e.getParent()) {
      enclosing = Names.qualified(e);
    }
    boolean read = false;
    boolean write = false;
    if (match instanceof FieldReferenceMatch field) {
      read = field.isReadAccess();
      write = field.isWriteAccess();
    } else if (match instanceof LocalVariableReferenceMatch variable) {
      read = variable.isReadAccess();
      write = variable.isWriteAccess();
    }
    return new Match(
        Declarations.fileOf(element),
        match.getOffset(),
        match.getLength(),
        read,
        write,
        match.isInsideDocComment(),
        match.getAccuracy() == SearchMatch.A_INACCURATE,
        enclosing);
  }

  /** Returns all supertypes or all subtypes, breadth first, each once. */
  static Hierarchy hierarchy(IJavaElement element, boolean subtypes, IProgressMonitor monitor)
      throws CoreException {
    List<Relative> relatives = new ArrayList<>();
    List<String> missing = new ArrayList<>();
    if (!(element instanceof IType type)) {
      return new Hierarchy(relatives, missing);
    }
    ITypeHierarchy hierarchy =
        subtypes ? type.newTypeHierarchy(monitor) : type.newSupertypeHierarchy(monitor);
    List<IType> reached = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (int parent = -1; parent < reached.size(); parent++) {
      Declarations.checkCancelled(monitor);
      IType from = parent < 0 ? type : reached.get(parent);
      int depth = parent < 0 ? 1 : relatives.get(parent).depth() + 1;
      if (!subtypes) {
        missing.addAll(unresolved(from, hierarchy.getSupertypes(from)));
      }
      for (IType next : subtypes ? hierarchy.getSubtypes(from) : hierarchy.getSupertypes(from)) {
        // A compiled class with no name could not be asked about, and a lambda is no class.
        boolean listed = !next.isLambda() && !(next.isBinary() && Names.qualified(next) == null);
        String key = next.isBinary() ? next.getPath() + next.getFullyQualifiedName() : next.getHandleIdentifier();
        if (listed && seen.add(key)) {
          reached.add(next);
          relatives.add(new Relative(Declarations.symbol(next), depth, parent));
        }
      }
    }
    return new Hierarchy(relatives, missing);
  }

  private static List<String> unresolved(IType type, IType[] supertypes) throws CoreException {
    return Stream.concat(
            Stream.ofNullable(type.getSuperclassName()), Stream.of(type.getSuperInterfaceNames()))
        .map(name -> name.replaceAll("<.*>", "").replaceAll(".*[.$\\s]", ""))
        .filter(name -> !name.equals("Object") && !name.isEmpty())
        .filter(name -> Stream.of(supertypes).noneMatch(s -> s.getElementName().endsWith(name)))
        .toList();
  }
}
