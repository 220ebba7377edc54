package sextant.plugin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.dom.*;

/** Updates one file for a move of files, so that each of its names still resolves to the same declaration. */
final class Moves {
  /** Types gives the new simple name of each of the file's top-level types. */
  record Move(String file, String from, String to, Map<String, String> types) {}

  /** A top-level type as it will be called. */
  private record Named(String packageName, String name) {
    String qualified() {
      return packageName.isEmpty() ? name : packageName + "." + name;
    }
  }

  private final Map<String, Move> moves;
  private final Set<String> arrivals;

  /** The new name of each package that is left empty. */
  private final Map<String, String> packages;

  private final Draft draft;
  private final String home;

  /** The top-level types of other files that the file names without a package, and where. */
  private final Map<ITypeBinding, List<SimpleName>> used = new LinkedHashMap<>();

  private Moves(Map<String, Move> moves, Set<String> arrivals, Map<String, String> packages, Draft draft) {
    this.moves = moves;
    this.arrivals = arrivals;
    this.packages = packages;
    this.draft = draft;
    this.home = moves.containsKey(draft.file) ? moves.get(draft.file).to() : draft.packageName();
  }

  static List<Draft.Changes> plan(List<Move> list, Map<String, String> packages, List<String> files, IProgressMonitor monitor) {
    Map<String, Move> moves = new HashMap<>();
    Set<String> arrivals = new HashSet<>();
    for (Move move : list) {
      moves.put(move.file(), move);
      move.types().values().forEach(name -> arrivals.add(new Named(move.to(), name).qualified()));
    }
    List<Draft.Changes> changes = new ArrayList<>();
    Trees.parseEach(
        files,
        monitor,
        (tree, source) -> {
          Moves updater = new Moves(moves, arrivals, packages, new Draft(tree, source));
          updater.declarePackage();
          updater.draft.eachName(tree, updater::visit);
          updater.updateImports();
          changes.add(updater.draft.changes());
        });
    return changes;
  }

  private void declarePackage() {
    PackageDeclaration declaration = draft.tree.getPackage();
    if (home.equals(draft.packageName())) {
      return;
    }
    if (declaration == null) {
      List<ASTNode> following = Draft.nodes(draft.tree.imports().isEmpty() ? draft.tree.types() : draft.tree.imports());
      int start = following.isEmpty() ? 0 : draft.source.lastIndexOf('\n', following.getFirst().getStartPosition()) + 1;
      draft.replace(start, start, "package " + home + ";\n\n");
    } else if (home.isEmpty()) {
      draft.remove(draft.code.lastIndexOf("package", declaration.getName().getStartPosition() - "package".length()),
          Draft.end(declaration));
    } else {
      draft.replace(declaration.getName(), home);
    }
  }

  private Move moveOf(ITypeBinding type) {
    IJavaElement element = type.isFromSource() ? type.getJavaElement() : null;
    return element == null ? null : moves.get(element.getPath().toString());
  }

  private Named after(ITypeBinding type) {
    Move move = moveOf(type);
    return move == null ? new Named(type.getPackage().getName(), type.getName())
        : new Named(move.to(), move.types().getOrDefault(type.getName(), type.getName()));
  }

  private static ITypeBinding topLevel(IBinding binding) {
    boolean named = binding instanceof ITypeBinding && !binding.isRecovered();
    return named && Keys.declaration(binding) instanceof ITypeBinding type && type.isTopLevel() ? type : null;
  }

  private void visit(SimpleName name) {
    if (Draft.around(name, ImportDeclaration.class) != null) {
      return;
    }
    Name whole = name.getLocationInParent() == QualifiedName.NAME_PROPERTY ? (Name) name.getParent() : name;
    IBinding binding = name.resolveBinding();
    if (binding instanceof IPackageBinding && whole.getParent() instanceof TagElement
        && packages.containsKey(whole.getFullyQualifiedName())) {
      draft.replace(whole, packages.get(whole.getFullyQualifiedName()));
    }
    boolean constructs = binding instanceof IMethodBinding method && method.isConstructor();
    ITypeBinding type = topLevel(constructs ? Keys.owner(binding) : binding);
    if (type == null || !type.getName().equals(name.getIdentifier())) {
      return;
    }
    Named next = after(type);
    if (!next.name().equals(type.getName())) {
      draft.replace(name, next.name());
    }
    Name qualifier =
        whole instanceof QualifiedName qualified
            ? qualified.getQualifier()
            : name.getLocationInParent() == NameQualifiedType.NAME_PROPERTY ? ((NameQualifiedType) name.getParent()).getQualifier() : null;
    if (qualifier == null) {
      if (!constructs && draft.tree.findDeclaringNode(type) == null) {
        used.computeIfAbsent(type, absent -> new ArrayList<>()).add(name);
      }
    } else if (next.packageName().isEmpty()) {
      draft.replace(qualifier.getStartPosition(), name.getStartPosition(), "");
    } else if (moveOf(type) != null) {
      draft.replace(qualifier, next.packageName());
    }
  }

  private void updateImports() {
    Set<String> single = new HashSet<>();
    Set<String> onDemand = new HashSet<>(Set.of("java.lang"));
    for (ImportDeclaration declaration : draft.importDeclarations()) {
      String old = Draft.spelling(declaration);
      String next = declaration.isOnDemand() && declaration.resolveBinding() instanceof IPackageBinding
          ? packageImport(declaration) : typeImport(declaration);
      if (!old.equals(next)) {
        draft.changeImport(old, next);
      }
      if (next != null) {
        (declaration.isOnDemand() ? onDemand : single).add(next.replace(".*", ""));
      }
    }
    used.forEach(
        (type, names) -> {
          Named next = after(type);
          boolean affected = moveOf(type) != null || moves.containsKey(draft.file)
              || arrivals.contains(new Named(home, next.name()).qualified());
          boolean found = next.packageName().equals(home) || single.contains(next.qualified())
              || onDemand.contains(next.packageName()) && !isHidden(next.name());
          // Nothing can import from the default package, and the compiler will say so.
          if (!affected || found || next.packageName().isEmpty()) {
            return;
          }
          if (Modifier.isPublic(type.getModifiers()) || names.stream().anyMatch(name -> Draft.around(name, Javadoc.class) == null)) {
            draft.changeImport(null, next.qualified());
          } else {
            // A link may lead to what cannot be imported.
            names.forEach(name -> draft.replace(name, next.qualified()));
          }
        });
  }

  /** A type of the file's own package comes before one that is imported on demand. */
  private boolean isHidden(String name) {
    String qualified = new Named(home, name).qualified();
    IType present = TypeNames.find(draft.project(), qualified);
    return arrivals.contains(qualified) || present != null && !moves.containsKey(present.getPath().toString());
  }

  /** Returns what becomes of an import that goes through a type, or null if it is no longer needed. */
  private String typeImport(ImportDeclaration declaration) {
    String old = Draft.spelling(declaration);
    for (Name name = declaration.getName(); name instanceof QualifiedName qualified; name = qualified.getQualifier()) {
      if (topLevel(name.resolveBinding()) instanceof ITypeBinding type && type.getQualifiedName().equals(name.getFullyQualifiedName())) {
        Named next = after(type);
        boolean joins = next.packageName().equals(home) && !type.getPackage().getName().equals(draft.packageName());
        if (old.equals(type.getQualifiedName()) && (joins || next.packageName().isEmpty())) {
          return null;
        }
        int start = declaration.isStatic() ? "static ".length() : 0;
        return old.substring(0, start) + next.qualified() + old.substring(start + type.getQualifiedName().length());
      }
    }
    return old;
  }

  private String packageImport(ImportDeclaration declaration) {
    String imported = declaration.getName().getFullyQualifiedName();
    if (imported.equals(home) && !home.equals(draft.packageName()) && !packages.containsKey(imported)) {
      return null;
    }
    List<ITypeBinding> provided = used.keySet().stream().filter(type -> type.getPackage().getName().equals(imported)).toList();
    if (provided.stream().anyMatch(type -> after(type).packageName().equals(imported))
        || provided.isEmpty() && !packages.containsKey(imported)) {
      return Draft.spelling(declaration);
    }
    String next = packages.getOrDefault(imported, "");
    return next.isEmpty() || next.equals(home) ? null : next + ".*";
  }
}
