package sextant.plugin;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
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
  /**
   * Doubt is "unbound" for a name that does not resolve, or "failing" for a use that does not compile. For a whole
   * file it is "unread", or "syntax" if it may have syntax errors.
   */
  record Match(String file, int offset, int length, String access, String doubt, String enclosing) {}

  private References() {}

  /** What makes a use one of a declaration. It keeps no binding alive. */
  private static final class Search implements Predicate<Uses.Use> {
    private final Set<String> own = new HashSet<>();
    private final Set<String> overridden = new HashSet<>();
    private final Set<String> receivers = new HashSet<>();
    String name;
    boolean called;

    /** Adds a copy of the declaration. */
    Search add(Trees.Bound bound) {
      Keys keys = new Keys(bound.tree());
      IBinding binding = bound.binding();
      name = binding.getName();
      called = binding instanceof IMethodBinding;
      own.add(keys.of(binding));
      if (Keys.isStatic(binding) && !(binding instanceof ITypeBinding)) {
        own.add(keys.imported(binding));
      }
      if (binding instanceof IMethodBinding method) {
        Keys.overridden(method).forEach(other -> overridden.add(keys.of(other)));
        Keys.lineage(method.getDeclaringClass()).forEach(type -> receivers.add(keys.of(type)));
      }
      return this;
    }

    /** A call of an overridden method reaches this one if its receiver can be of this class. */
    @Override
    public boolean test(Uses.Use use) {
      return !Collections.disjoint(own, use.keys())
          || !use.keys().isEmpty() && overridden.contains(use.keys().getFirst()) && receivers.contains(use.receiver());
    }
  }

  /** Returns the matches of each target in all the files, or null for one that does not compile. */
  static List<List<Match>> ofEach(List<Commands.Target> targets, List<String> files, IProgressMonitor monitor) {
    Map<String, List<Commands.Target>> byFile = targets.stream().collect(Collectors.groupingBy(Commands.Target::file));
    Map<Commands.Target, Search> searches = new HashMap<>();
    Trees.parseEach(
        List.copyOf(byFile.keySet()),
        false,
        monitor,
        (tree, source) -> {
          for (Commands.Target target : byFile.get(tree.getJavaElement().getPath().toString())) {
            Trees.Bound bound = Trees.bind(target, tree, monitor);
            if (bound.binding() != null) {
              searches.put(target, new Search().add(bound));
            }
          }
        });
    Map<String, Uses> all = Trees.usesIn(files, monitor);
    List<List<Match>> matches = new ArrayList<>();
    for (Commands.Target target : targets) {
      Search search = searches.get(target);
      matches.add(search == null ? null : matching(withName(all, search.name), search.called, search));
    }
    return matches;
  }

  private static Map<String, NameSearch.Found> withName(Map<String, Uses> all, String name) {
    Map<String, NameSearch.Found> found = new LinkedHashMap<>();
    all.forEach(
        (file, uses) -> {
          if (uses == null || uses.byName.containsKey(name)) {
            found.put(file, uses == null ? null : uses.of(name));
          }
        });
    return found;
  }

  /** Looks in the source files that could hold a use. The targets are the copies of one declaration. */
  static List<Match> inSources(List<Commands.Target> targets, List<String> files, IProgressMonitor monitor)
      throws CoreException {
    Search search = new Search();
    for (Commands.Target target : targets) {
      Trees.Bound bound = Trees.bindHeader(target, monitor);
      if (bound.binding() == null) {
        throw new CoreException(Status.error("its declaration does not compile"));
      }
      search.add(bound);
    }
    Map<String, NameSearch.Found> found = NameSearch.in(files, search.name, search.called, monitor);
    List<Match> matches = matching(found, search.called, search);
    found.forEach(
        (file, inFile) -> {
          if (inFile != null && inFile.mayBeBroken()) {
            matches.add(new Match(file, 0, 0, null, "syntax", null));
          }
        });
    return matches;
  }

  /** Returns the wanted uses of a name, and those that do not resolve and could be. */
  static List<Match> matching(String name, boolean called, List<String> files, Predicate<Uses.Use> wanted, IProgressMonitor monitor) {
    return matching(NameSearch.in(files, name, called, monitor), called, wanted);
  }

  private static List<Match> matching(Map<String, NameSearch.Found> found, boolean called, Predicate<Uses.Use> wanted) {
    List<Match> matches = new ArrayList<>();
    found.forEach(
        (file, inFile) -> {
          if (inFile == null) {
            matches.add(new Match(file, 0, 0, null, "unread", null));
            return;
          }
          for (Uses.Use use : inFile.uses()) {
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
