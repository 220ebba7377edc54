package sextant.plugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.*;
import org.eclipse.jdt.core.manipulation.ImportReferencesCollector;

/** The changes to one file, which Sextant makes. Nothing in the workspace is written. */
final class Draft {
  record Edit(int start, int end, String text) {}

  /**
   * An import is written as it appears after the keyword. An added import has no old, and a removed one has no next.
   */
  record Import(String old, String next) {}

  record Changes(String file, List<Edit> edits, List<Edit> removals, List<Import> imports) {}

  final String file;
  final CompilationUnit tree;
  final String source;

  /** The source with blanks for its comments. */
  final String code;

  final List<Edit> edits = new ArrayList<>();

  /** These also delete the lines that they leave empty. */
  private final List<Edit> removals = new ArrayList<>();

  private final List<Import> imports = new ArrayList<>();

  Draft(CompilationUnit tree, String source) {
    this.file = tree.getJavaElement().getPath().toString();
    this.tree = tree;
    this.source = source;
    char[] blanked = source.toCharArray();
    for (Object comment : tree.getCommentList()) {
      Arrays.fill(blanked, ((Comment) comment).getStartPosition(), Math.min(end((Comment) comment), blanked.length), ' ');
    }
    this.code = new String(blanked);
  }

  /** Fails for a file with a syntax error, of which the tree may lack parts. */
  static Draft of(String file, IProgressMonitor monitor) throws CoreException {
    Draft draft = new Draft(Trees.parse(file, monitor), Trees.unit(file).getSource());
    for (IProblem problem : draft.tree.getProblems()) {
      if (problem.isError() && (problem.getID() & IProblem.Syntax) != 0) {
        String message = "the file has a syntax error on line %d: %s".formatted(problem.getSourceLineNumber(), problem.getMessage());
        throw new Refusal("invalid_argument", message, "Nothing was written. Fix the syntax error first.");
      }
    }
    return draft;
  }

  Changes changes() {
    return new Changes(file, edits, removals, imports);
  }

  IJavaProject project() {
    return tree.getJavaElement().getJavaProject();
  }

  String packageName() {
    return tree.getPackage() == null ? "" : tree.getPackage().getName().getFullyQualifiedName();
  }

  static int end(ASTNode node) {
    return node.getStartPosition() + node.getLength();
  }

  static List<ASTNode> nodes(List<?> list) {
    return list.stream().map(ASTNode.class::cast).toList();
  }

  static <T> T around(ASTNode node, Class<T> kind) {
    while (node != null && !kind.isInstance(node)) {
      node = node.getParent();
    }
    return kind.cast(node);
  }

  static boolean holds(ASTNode outer, ASTNode inner) {
    return outer.getStartPosition() <= inner.getStartPosition() && end(inner) <= end(outer);
  }

  /** Reports whether a name is looked up in its scope, and not in what precedes it. */
  static boolean isUnqualified(SimpleName name) {
    return switch (name.getParent()) {
      case MethodInvocation call -> call.getName() != name || call.getExpression() == null;
      case QualifiedName qualified -> qualified.getQualifier() == name;
      case SimpleType type -> true;
      case ASTNode other -> !name.getLocationInParent().getId().equals("name") && !name.getLocationInParent().getId().equals("label");
    };
  }

  ASTNode at(int offset) {
    return NodeFinder.perform(tree, offset, 1);
  }

  String text(ASTNode node) {
    return source.substring(node.getStartPosition(), end(node));
  }

  /** What Lombok generates stands at its annotation. */
  boolean isWritten(SimpleName name) {
    return source.startsWith(name.getIdentifier(), name.getStartPosition()) && name.getLength() == name.getIdentifier().length();
  }

  /** Visits the written names below a node, also those in doc comments. */
  void eachName(ASTNode top, Consumer<SimpleName> action) {
    top.accept(
        new ASTVisitor(true) {
          @Override
          public boolean visit(SimpleName name) {
            if (isWritten(name) && !name.isVar()) {
              action.accept(name);
            }
            return false;
          }
        });
  }

  void replace(ASTNode node, String text) {
    replace(node.getStartPosition(), end(node), text);
  }

  /** Supersedes the edits within the range. */
  void replace(int start, int end, String text) {
    edits.removeIf(edit -> start < end && start <= edit.start() && edit.end() <= end);
    edits.add(new Edit(start, end, text));
  }

  void remove(int start, int end) {
    edits.removeIf(edit -> start <= edit.start() && edit.end() <= end);
    removals.add(new Edit(start, end, ""));
  }

  /** Returns a range with the edits that have been made in it. */
  String edited(int start, int end) {
    StringBuilder text = new StringBuilder(source.substring(start, end));
    edits.stream()
        .filter(edit -> start <= edit.start() && edit.end() <= end)
        .sorted(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end).reversed())
        .forEach(edit -> text.replace(edit.start() - start, edit.end() - start, edit.text()));
    return text.toString();
  }

  List<ImportDeclaration> importDeclarations() {
    return nodes(tree.imports()).stream().map(ImportDeclaration.class::cast).toList();
  }

  static String spelling(ImportDeclaration declaration) {
    return (declaration.isStatic() ? "static " : "") + declaration.getName().getFullyQualifiedName()
        + (declaration.isOnDemand() ? ".*" : "");
  }

  void changeImport(String old, String next) {
    if (!imports.contains(new Import(old, next))) {
      imports.add(new Import(old, next));
    }
  }

  /** Drops the imports that provide nothing but removed names, unless new text has their word. */
  void dropImportsOf(Predicate<SimpleName> goes, Set<String> newWords) {
    Set<SimpleName> names = new HashSet<>();
    ImportReferencesCollector.collect(tree, project(), null, names, names);
    for (ImportDeclaration declaration : importDeclarations()) {
      List<SimpleName> provided = names.stream().filter(name -> isUnqualified(name) && provides(declaration, name)).toList();
      if (!provided.isEmpty() && provided.stream().allMatch(name -> goes.test(name) && !newWords.contains(name.getIdentifier()))) {
        changeImport(spelling(declaration), null);
      }
    }
  }

  private static boolean provides(ImportDeclaration declaration, SimpleName name) {
    String imported = declaration.getName().getFullyQualifiedName();
    if (!declaration.isOnDemand()) {
      return imported.endsWith("." + name.getIdentifier());
    }
    IBinding binding = name.resolveBinding();
    if (binding == null || binding.isRecovered()) {
      return true;
    }
    ITypeBinding owner = Keys.owner(Keys.declaration(binding));
    if (declaration.resolveBinding() instanceof ITypeBinding container) {
      return owner != null
          && Keys.lineage(container).stream()
          .anyMatch(type -> type.getTypeDeclaration().isEqualTo(owner.getTypeDeclaration()));
    }
    return Keys.declaration(binding) instanceof ITypeBinding type && type.getQualifiedName().equals(imported + "." + name.getIdentifier());
  }
}
