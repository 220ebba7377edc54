import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.*;

/**
 * Prints the uses that javac binds in a Maven project, as lines with tabs: a symbol's kind, name,
 * package (of a top-level class), file, line, column and uses. A line that begins with "lenient" has
 * the places of a name that an answer may list or not: comments, imports, what needs a library to
 * resolve, and for methods the declarations and calls of all that have the name.
 */
public class Uses extends TreePathScanner<Void, Void> {
  static final Pattern WORD = Pattern.compile("[\\p{L}_$][\\p{L}\\d_$]*");
  static final Map<Element, String> DECLARED = new LinkedHashMap<>();
  static final Map<Element, Set<String>> USES = new HashMap<>();
  static final Map<String, Set<String>> LENIENT = new HashMap<>();

  final Trees trees;
  final CompilationUnitTree unit;
  final String file;
  final String source;

  Uses(Trees trees, CompilationUnitTree unit, Path root) throws IOException {
    this.trees = trees;
    this.unit = unit;
    file = root.relativize(Path.of(unit.getSourceFile().toUri())).toString();
    source = unit.getSourceFile().getCharContent(true).toString();
  }

  public static void main(String[] args) throws IOException {
    Path root = Path.of(args[0]);
    List<Path> sources =
        Files.walk(root)
            .filter(path -> path.toString().matches(".*/src/(main|test)/java/.*(?<!module-info)\\.java"))
            .toList();
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    var options = List.of("-proc:none", "-XDshould-stop.ifError=ATTR", "-XDshould-stop.ifNoError=ATTR");
    var task = (JavacTask) compiler.getTask(null, files, ignored -> {}, options, null, files.getJavaFileObjectsFromPaths(sources));
    var units = task.parse();
    task.analyze();
    for (CompilationUnitTree unit : units) {
      new Uses(Trees.instance(task), unit, root).read();
    }
    StringBuilder output = new StringBuilder();
    DECLARED.forEach((element, text) -> {
      if (USES.containsKey(element)) {
        output.append(text + "\t" + String.join("\t", USES.get(element)) + "\n");
      }
    });
    LENIENT.forEach((name, places) -> output.append("lenient\t" + name + "\t" + String.join("\t", places) + "\n"));
    System.out.print(output);
  }

  void read() {
    int number = 0;
    for (String line : source.lines().toList()) {
      String place = file + ":" + ++number;
      if (line.stripLeading().startsWith("*") || line.contains("/**") || line.startsWith("import ")) {
        WORD.matcher(line).results().forEach(word -> add(LENIENT, word.group(), place));
      }
    }
    scan(unit, null);
  }

  static <K> void add(Map<K, Set<String>> places, K key, String place) {
    places.computeIfAbsent(key, ignored -> new TreeSet<>()).add(place);
  }

  long start(Tree tree) {
    return trees.getSourcePositions().getStartPosition(unit, tree);
  }

  long end(Tree tree) {
    return tree == null ? -1 : trees.getSourcePositions().getEndPosition(unit, tree);
  }

  void use(Tree tree, Name name) {
    if (end(tree) < 0 || !source.startsWith(name.toString(), (int) end(tree) - name.length())) {
      return; // The compiler made it up.
    }
    Element element = trees.getElement(getCurrentPath());
    String place = file + ":" + unit.getLineMap().getLineNumber(end(tree) - 1);
    if (element == null || element.asType().getKind() == TypeKind.ERROR || element instanceof ExecutableElement) {
      add(LENIENT, name.toString(), place);
    }
    add(USES, element, place);
  }

  /** The name is the first of its spelling after the tree before it. */
  void declare(String kind, Tree tree, Tree before, Name name) {
    Element element = trees.getElement(getCurrentPath());
    Matcher found = Pattern.compile("\\b" + Pattern.quote(name.toString()) + "\\b").matcher(source);
    if (element == null || end(tree) < 0 || !found.find((int) Math.max(start(tree), end(before)))) {
      return;
    }
    long line = unit.getLineMap().getLineNumber(found.start());
    add(LENIENT, name.toString(), file + ":" + line);
    Element owner = element.getEnclosingElement();
    // Without the libraries, javac may choose the wrong overload.
    boolean alone = owner.getEnclosedElements().stream().filter(other -> other.getSimpleName().equals(name)).count() == 1;
    if (alone && !name.isEmpty() && file.contains("src/main/") && (owner instanceof PackageElement || owner.getKind().isDeclaredType())) {
      String home = owner instanceof PackageElement && element.getKind() == ElementKind.CLASS ? owner.toString() : "";
      long column = found.start() - unit.getLineMap().getStartPosition(line) + 1;
      DECLARED.put(element, String.join("\t", kind, name, home, file, "" + line, "" + column));
    }
  }

  @Override
  public Void visitImport(ImportTree tree, Void nothing) {
    return null;
  }

  @Override
  public Void visitIdentifier(IdentifierTree tree, Void nothing) {
    use(tree, tree.getName());
    return null;
  }

  @Override
  public Void visitMemberSelect(MemberSelectTree tree, Void nothing) {
    use(tree, tree.getIdentifier());
    return super.visitMemberSelect(tree, null);
  }

  @Override
  public Void visitMemberReference(MemberReferenceTree tree, Void nothing) {
    use(tree, tree.getName());
    return super.visitMemberReference(tree, null);
  }

  @Override
  public Void visitClass(ClassTree tree, Void nothing) {
    declare("class", tree, tree.getModifiers(), tree.getSimpleName());
    return super.visitClass(tree, null);
  }

  @Override
  public Void visitMethod(MethodTree tree, Void nothing) {
    if (tree.getReturnType() != null) {
      declare("method", tree, tree.getReturnType(), tree.getName());
    }
    return super.visitMethod(tree, null);
  }

  @Override
  public Void visitVariable(VariableTree tree, Void nothing) {
    if (getCurrentPath().getParentPath().getLeaf() instanceof ClassTree) {
      declare("field", tree, tree.getType(), tree.getName());
    }
    return super.visitVariable(tree, null);
  }
}
