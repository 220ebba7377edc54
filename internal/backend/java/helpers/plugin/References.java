package sextant.plugin;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Status;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.dom.IBinding;
import org.eclipse.jdt.core.dom.IMethodBinding;
import org.eclipse.jdt.core.dom.ITypeBinding;
import org.eclipse.jdt.core.search.FieldReferenceMatch;
import org.eclipse.jdt.core.search.IJavaSearchConstants;
import org.eclipse.jdt.core.search.IJavaSearchScope;
import org.eclipse.jdt.core.search.SearchEngine;
import org.eclipse.jdt.core.search.SearchMatch;
import org.eclipse.jdt.core.search.SearchParticipant;
import org.eclipse.jdt.core.search.SearchPattern;
import org.eclipse.jdt.core.search.SearchRequestor;

/** Finds the uses of a declaration. */
final class References {
  /** Doubt is "unbound" for a name that does not resolve, "failing" for a use that does not compile, or "unread" for a whole file. */
  record Match(String file, int offset, int length, String access, String doubt, String enclosing) {}

  private References() {}

  /** Looks in the source files that could hold a use. The targets are the copies of one declaration. */
  static List<Match> inSources(List<Commands.Target> targets, List<String> files, IProgressMonitor monitor)
      throws CoreException {
    Set<String> own = new HashSet<>();
    Set<String> overridden = new HashSet<>();
    Set<String> receivers = new HashSet<>();
    IBinding binding = null;
    for (Commands.Target target : targets) {
      Trees.Bound bound = Trees.bind(target, monitor);
      if (bound.binding() == null) {
        throw new CoreException(Status.error("its declaration does not compile"));
      }
      Keys keys = new Keys(bound.tree());
      binding = bound.binding();
      own.add(keys.of(binding));
      if (Keys.isStatic(binding) && !(binding instanceof ITypeBinding)) {
        own.add(keys.imported(binding));
      }
      if (binding instanceof IMethodBinding method) {
        Keys.overridden(method).forEach(other -> overridden.add(keys.of(other)));
        Keys.lineage(method.getDeclaringClass()).forEach(type -> receivers.add(keys.of(type)));
      }
    }
    // A call of an overridden method reaches this one if its receiver can be of this class.
    Predicate<Uses.Use> reaches = use ->
        !use.keys().isEmpty() && overridden.contains(use.keys().getFirst()) && receivers.contains(use.receiver());
    return matching(binding.getName(), binding instanceof IMethodBinding, files,
        reaches.or(use -> !Collections.disjoint(use.keys(), own)), monitor);
  }

  /** Returns the wanted uses of a name, and those that do not resolve and could be. */
  static List<Match> matching(String name, boolean called, List<String> files, Predicate<Uses.Use> wanted, IProgressMonitor monitor) {
    List<Match> matches = new ArrayList<>();
    Trees.usesIn(files, monitor)
        .forEach(
            (file, uses) -> {
              if (uses == null) {
                matches.add(new Match(file, 0, 0, null, "unread", null));
                return;
              }
              for (Uses.Use use : uses.byName.getOrDefault(name, List.of())) {
                if (wanted.test(use)) {
                  matches.add(new Match(file, use.offset(), 0, use.access(), use.uncertain() ? "failing" : null, null));
                } else if (use.keys().isEmpty() && use.call() == called) {
                  matches.add(new Match(file, use.offset(), 0, null, "unbound", null));
                }
              }
            });
    return matches;
  }

  /** Looks in the libraries that have sources. A match spans a qualified name or a whole call. */
  static List<Match> inLibraries(IJavaElement element, IProgressMonitor monitor) throws CoreException {
    int rule = SearchPattern.R_EXACT_MATCH | SearchPattern.R_CASE_SENSITIVE | SearchPattern.R_ERASURE_MATCH;
    List<Match> matches = new ArrayList<>();
    new SearchEngine()
        .search(
            SearchPattern.createPattern(element, IJavaSearchConstants.REFERENCES, rule),
            new SearchParticipant[] {SearchEngine.getDefaultSearchParticipant()},
            SearchEngine.createJavaSearchScope(Projects.all(), IJavaSearchScope.APPLICATION_LIBRARIES | IJavaSearchScope.SYSTEM_LIBRARIES),
            new SearchRequestor() {
              @Override
              public void acceptSearchMatch(SearchMatch match) throws CoreException {
                // A library without sources gives matches that have no place.
                if (match.getOffset() >= 0 && match.getLength() > 0) {
                  matches.add(convert(match));
                }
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
    String access = match.isInsideDocComment() ? "doc" : "read";
    if (match instanceof FieldReferenceMatch field && field.isWriteAccess()) {
      access = field.isReadAccess() ? "readWrite" : "write";
    }
    String doubt = match.getAccuracy() == SearchMatch.A_INACCURATE ? "failing" : null;
    return new Match(Declarations.fileOf(element), match.getOffset(), match.getLength(), access, doubt, enclosing);
  }
}
