package sextant.plugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Status;
import org.eclipse.jdt.core.Flags;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.IOrdinaryClassFile;
import org.eclipse.jdt.core.IPackageFragment;
import org.eclipse.jdt.core.IPackageFragmentRoot;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.search.IJavaSearchConstants;
import org.eclipse.jdt.core.search.IJavaSearchScope;
import org.eclipse.jdt.core.search.SearchEngine;
import org.eclipse.jdt.core.search.SearchPattern;
import org.eclipse.jdt.core.search.TypeNameMatch;
import org.eclipse.jdt.core.search.TypeNameMatchRequestor;
import org.eclipse.jdt.ls.core.internal.JavaLanguageServerPlugin;

/** Finds compiled types, and their text. A library file is named {@code x.jar!/a/Top.class}. */
final class Libraries {
  private static final int KEPT_TEXTS = 32;
  private static final Map<String, Decompiled> TEXTS = new LinkedHashMap<>(16, 0.75f, true);

  record Text(String text, boolean decompiled) {}

  private Libraries() {}

  static void forget() {
    synchronized (TEXTS) {
      TEXTS.clear();
    }
  }

  /** A nested type's text is that of its top-level type. */
  private static IOrdinaryClassFile topLevel(IOrdinaryClassFile classFile) {
    IType type = classFile.getType();
    String name = classFile.getElementName();
    int nested = name.indexOf('$', 1);
    if (nested < 0) {
      return classFile;
    }
    IOrdinaryClassFile top =
        type.getPackageFragment().getOrdinaryClassFile(name.substring(0, nested) + ".class");
    return top.exists() ? top : classFile;
  }

  static String pathOf(IOrdinaryClassFile classFile) {
    String folder = classFile.getParent().getElementName().replace('.', '/');
    return classFile.getAncestor(IJavaElement.PACKAGE_FRAGMENT_ROOT).getPath().toOSString()
        + "!/"
        + (folder.isEmpty() ? "" : folder + "/")
        + topLevel(classFile).getElementName();
  }

  static IOrdinaryClassFile classFile(String path) throws CoreException {
    int split = path.replace('\\', '/').lastIndexOf("!/");
    IPath library = IPath.fromOSString(path.substring(0, split));
    IPath inside = IPath.fromOSString(path.substring(split + 2));
    String packageName = String.join(".", inside.removeLastSegments(1).segments());
    for (IJavaProject project : Projects.all()) {
      for (IPackageFragmentRoot root : project.getPackageFragmentRoots()) {
        if (root.getPath().equals(library)) {
          IOrdinaryClassFile classFile =
              root.getPackageFragment(packageName).getOrdinaryClassFile(inside.lastSegment());
          if (classFile.exists()) {
            return topLevel(classFile);
          }
        }
      }
    }
    throw new CoreException(Status.error("no such class"));
  }

  /** Returns the top-level packages of the libraries, and their classes that are in no package. */
  static Set<String> roots() throws CoreException {
    Set<String> names = new TreeSet<>();
    for (IJavaProject project : Projects.all()) {
      for (IPackageFragmentRoot root : project.getPackageFragmentRoots()) {
        for (IJavaElement child : root.getKind() == IPackageFragmentRoot.K_BINARY ? root.getChildren() : new IJavaElement[0]) {
          names.add(child.getElementName().split("\\.")[0]);
          if (child instanceof IPackageFragment fragment && fragment.isDefaultPackage()) {
            Arrays.stream(fragment.getOrdinaryClassFiles()).forEach(file -> names.add(file.getElementName()));
          }
        }
      }
    }
    return names;
  }

  static Text text(String path, IProgressMonitor monitor) throws CoreException {
    IOrdinaryClassFile classFile = classFile(path);
    Decompiled decompiled = decompiled(classFile, monitor);
    return decompiled == null
        ? new Text(classFile.getSource(), false)
        : new Text(decompiled.text(), true);
  }

  /** Returns null for an element that has real source. */
  static Decompiled decompiled(IJavaElement element, IProgressMonitor monitor) throws CoreException {
    if (!(element.getAncestor(IJavaElement.CLASS_FILE) instanceof IOrdinaryClassFile own)
        || topLevel(own).getBuffer() != null) {
      return null;
    }
    IOrdinaryClassFile classFile = topLevel(own);
    synchronized (TEXTS) {
      Decompiled decompiled = TEXTS.get(pathOf(classFile));
      if (decompiled == null) {
        String text =
            JavaLanguageServerPlugin.getContentProviderManager().getSource(classFile, monitor);
        Declarations.checkCancelled(monitor);
        decompiled = new Decompiled(classFile, text == null ? "" : text);
        TEXTS.put(pathOf(classFile), decompiled);
        if (TEXTS.size() > KEPT_TEXTS) {
          TEXTS.remove(TEXTS.keySet().iterator().next());
        }
      }
      return decompiled;
    }
  }

  /** Visits the types with a name, or all, leaving out those that the JDK does not export. */
  private static void search(String name, Consumer<TypeNameMatch> visit, IProgressMonitor monitor)
      throws CoreException {
    int libraries = IJavaSearchScope.APPLICATION_LIBRARIES | IJavaSearchScope.SYSTEM_LIBRARIES;
    int exact = SearchPattern.R_EXACT_MATCH | SearchPattern.R_CASE_SENSITIVE;
    new SearchEngine()
        .searchAllTypeNames(
            null,
            exact,
            name == null ? null : name.toCharArray(),
            exact,
            IJavaSearchConstants.TYPE,
            SearchEngine.createJavaSearchScope(Projects.all(), libraries),
            new TypeNameMatchRequestor() {
              @Override
              public void acceptTypeNameMatch(TypeNameMatch match) {
                boolean internal =
                    match.getPackageFragmentRoot().getPath().lastSegment().equals("jrt-fs.jar")
                        && !match.getPackageName().matches("(javax?|org\\.(w3c|xml|ietf))\\..*");
                if (!internal && !Flags.isPrivate(match.getModifiers())) {
                  visit.accept(match);
                }
              }
            },
            IJavaSearchConstants.WAIT_UNTIL_READY_TO_SEARCH,
            monitor);
  }

  static Set<String> typeNames(IProgressMonitor monitor) throws CoreException {
    Set<String> names = new HashSet<>();
    search(null, match -> names.add(match.getSimpleTypeName()), monitor);
    return names;
  }

  /** Returns the types with these simple names from the index, without opening their files. */
  static List<Declarations.Symbol> types(List<String> names, IProgressMonitor monitor)
      throws CoreException {
    Set<String> wanted = new HashSet<>(names);
    List<Declarations.Symbol> symbols = new ArrayList<>();
    search(
        names.size() == 1 ? names.get(0) : null,
        match -> {
          if (wanted.contains(match.getSimpleTypeName())) {
            Declarations.Symbol symbol = new Declarations.Symbol();
            symbol.handle = match.getType().getHandleIdentifier();
            symbol.id = match.getFullyQualifiedName();
            symbol.name = match.getSimpleTypeName();
            symbol.kind = Names.kind(match.getModifiers());
            symbol.file = Declarations.fileOf(match.getType());
            symbol.library = true;
            symbols.add(symbol);
          }
        },
        monitor);
    return symbols;
  }

  /** Returns the types that the segments may name, and the members that their last may name. */
  static List<Declarations.Symbol> lookup(
      List<String> segments, boolean whole, IProgressMonitor monitor) throws CoreException {
    List<IJavaElement> elements = new ArrayList<>(typesNamed(segments, whole, monitor));
    for (IType owner : typesNamed(segments.subList(0, segments.size() - 1), whole, monitor)) {
      Declarations.members(owner).stream()
          .filter(member -> member.getElementName().equals(segments.getLast()))
          .forEach(elements::add);
    }
    List<Declarations.Symbol> symbols = new ArrayList<>();
    for (IJavaElement element : elements) {
      symbols.add(Declarations.symbol(element));
    }
    return symbols;
  }

  private static List<IType> typesNamed(
      List<String> segments, boolean whole, IProgressMonitor monitor) throws CoreException {
    // Each project has its own handle for a type, but one for each library is enough.
    Map<String, IType> types = new LinkedHashMap<>();
    Consumer<IType> add =
        type -> types.putIfAbsent(type.getPath() + " " + type.getFullyQualifiedName(), type);
    String name = String.join(".", segments);
    for (IJavaProject project : segments.isEmpty() ? List.<IJavaProject>of() : Arrays.asList(Projects.all())) {
      IType type = project.findType(name);
      if (type != null && type.isBinary()) {
        add.accept(type);
      }
    }
    if (types.isEmpty() && !whole && !segments.isEmpty()) {
      search(
          segments.getLast(),
          match -> {
            if (match.getFullyQualifiedName().endsWith("." + name)) {
              add.accept(match.getType());
            }
          },
          monitor);
    }
    return new ArrayList<>(types.values());
  }
}
