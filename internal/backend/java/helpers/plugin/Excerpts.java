package sextant.plugin;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.internal.compiler.CompilationResult;
import org.eclipse.jdt.internal.compiler.DefaultErrorHandlingPolicies;
import org.eclipse.jdt.internal.compiler.ast.ASTNode;
import org.eclipse.jdt.internal.compiler.ast.AbstractMethodDeclaration;
import org.eclipse.jdt.internal.compiler.ast.AllocationExpression;
import org.eclipse.jdt.internal.compiler.ast.CompilationUnitDeclaration;
import org.eclipse.jdt.internal.compiler.ast.FieldDeclaration;
import org.eclipse.jdt.internal.compiler.ast.ImportReference;
import org.eclipse.jdt.internal.compiler.ast.MessageSend;
import org.eclipse.jdt.internal.compiler.ast.MethodDeclaration;
import org.eclipse.jdt.internal.compiler.ast.Statement;
import org.eclipse.jdt.internal.compiler.ast.TypeDeclaration;
import org.eclipse.jdt.internal.compiler.classfmt.ClassFileConstants;
import org.eclipse.jdt.internal.compiler.impl.CompilerOptions;
import org.eclipse.jdt.internal.compiler.problem.DefaultProblemFactory;
import org.eclipse.jdt.internal.compiler.problem.ProblemReporter;
import org.eclipse.jdt.internal.core.CompilationUnit;
import org.eclipse.jdt.internal.core.PackageFragment;
import org.eclipse.jdt.internal.core.util.CommentRecorderParser;

/**
 * Cuts sources down to what binds one name, since compiling the bodies is most of a search. It blanks the comments,
 * bodies, calls and initializers that lack the name, and then the unused imports. Offsets stay. One thread may use it.
 */
final class Excerpts {
  private final String name;
  private final boolean called;
  private final CommentRecorderParser parser;

  /** With called, the name is that of a method or a constructor. */
  Excerpts(Map<String, String> projectOptions, String name, boolean called) {
    this.name = name;
    this.called = called;
    CompilerOptions options = new CompilerOptions(projectOptions);
    options.set(Map.of(JavaCore.COMPILER_DOC_COMMENT_SUPPORT, JavaCore.DISABLED));
    parser = new CommentRecorderParser(
        new ProblemReporter(DefaultErrorHandlingPolicies.proceedWithAllProblems(), options, new DefaultProblemFactory()), false);
  }

  /** Returns the file itself if it cannot be cut down, and null if nothing in it can be a use. */
  ICompilationUnit of(ICompilationUnit file) {
    CompilationUnit whole = (CompilationUnit) file;
    char[] text = whole.getContents().clone();
    String source = new String(text);
    // An annotation's value is set without its name, and Lombok adds methods to the parser's tree.
    if (name.isEmpty() || name.equals("value") || source.contains("lombok")) {
      return file;
    }
    CompilationUnit excerpt =
        new CompilationUnit((PackageFragment) whole.getParent(), whole.getElementName(), whole.owner) {
          @Override
          public char[] getContents() {
            return text;
          }
        };
    CompilationResult result = new CompilationResult(excerpt, 0, 1, Integer.MAX_VALUE);
    CompilationUnitDeclaration tree = parser.parse(excerpt, result);
    if (tree == null || result.hasSyntaxError || result.hasErrors()) {
      return file;
    }
    NavigableSet<Integer> places = placesIn(source);
    for (int[] comment : parser.getCommentsPositions()) {
      trimComment(source, text, Math.abs(comment[0]), Math.abs(comment[1]), places);
    }
    trimMembers(tree.types, text, places);
    trimImports(tree.imports, text, places);
    return places.isEmpty() ? null : excerpt;
  }

  /** Returns the offsets of the name as a word, and of the escapes that could spell it. */
  private NavigableSet<Integer> placesIn(String source) {
    NavigableSet<Integer> places = new TreeSet<>();
    for (int at = source.indexOf(name); at >= 0; at = source.indexOf(name, at + 1)) {
      if (!isWordPart(source, at - 1) && !isWordPart(source, at + name.length())) {
        places.add(at);
      }
    }
    for (int at = source.indexOf("\\u"); at >= 0; at = source.indexOf("\\u", at + 1)) {
      places.add(at);
    }
    return places;
  }

  private static boolean isWordPart(String source, int at) {
    return at >= 0 && at < source.length() && Character.isLetterOrDigit(source.charAt(at));
  }

  /** Only a doc comment can hold a use, and it names a method only after a #. */
  private void trimComment(String source, char[] text, int start, int end, NavigableSet<Integer> places) {
    boolean isDoc = source.startsWith("/**", start) || source.startsWith("///", start);
    NavigableSet<Integer> inside = places.subSet(start, true, end, false);
    inside.removeIf(at -> !isDoc || called && source.charAt(at) != '\\' && !followsHash(source, at));
    if (inside.isEmpty() && source.startsWith("/**", start)) {
      Arrays.fill(text, start, end, ' ');
    }
  }

  private static boolean followsHash(String source, int at) {
    do {
      at--;
    } while (Character.isWhitespace(source.charAt(at)));
    return source.charAt(at) == '#';
  }

  /** Constructors stay, since they call others without naming them. So do local classes, which are numbered in order. */
  private static void trimMembers(TypeDeclaration[] types, char[] text, NavigableSet<Integer> places) {
    for (TypeDeclaration type : types == null ? new TypeDeclaration[0] : types) {
      trimMembers(type.memberTypes, text, places);
      for (FieldDeclaration field : type.fields == null ? new FieldDeclaration[0] : type.fields) {
        // Neither kind of expression is a constant.
        boolean creates = field.initialization instanceof MessageSend || field.initialization instanceof AllocationExpression;
        if (creates && field.type != null && !field.type.isBaseTypeReference() && (field.bits & ASTNode.HasLocalType) == 0) {
          replace(text, field.initialization.sourceStart, field.initialization.sourceEnd + 1, "=", ';', "null", places);
        }
      }
      for (AbstractMethodDeclaration method : type.methods == null ? new AbstractMethodDeclaration[0] : type.methods) {
        if (method instanceof MethodDeclaration) {
          places.remove(method.sourceStart); // A declaration is no use.
          trimBody(method, text, places);
        }
      }
    }
  }

  /** The endless loop compiles whatever the method returns. A call that is a statement declares nothing. */
  private static void trimBody(AbstractMethodDeclaration method, char[] text, NavigableSet<Integer> places) {
    if (method.statements == null || (method.bits & ASTNode.HasLocalType) != 0
        || replace(text, method.bodyStart, method.bodyEnd + 1, "{", '}', "for(;;);", places)) {
      return;
    }
    for (Statement statement : method.statements) {
      if (statement instanceof MessageSend) {
        replace(text, statement.sourceStart, statement.sourceEnd + 1, "{};", ';', "", places);
      }
    }
  }

  /** The compiler loads the type of each import, whether or not it is used. */
  private static void trimImports(ImportReference[] imports, char[] text, NavigableSet<Integer> places) {
    if (imports == null) {
      return;
    }
    String all = new String(text);
    // The annotations of a package come before the imports.
    String rest = all.substring(0, imports[0].sourceStart) + all.substring(imports[imports.length - 1].declarationEnd);
    if (rest.contains("\\u")) {
      return;
    }
    for (ImportReference line : imports) {
      String imported = new String(line.getSimpleName());
      boolean single = (line.bits & ASTNode.OnDemand) == 0 && (line.modifiers & ClassFileConstants.AccModule) == 0;
      if (single && !rest.contains(imported)
          && places.subSet(line.declarationSourceStart, line.declarationEnd + 1).isEmpty()) {
        Arrays.fill(text, line.declarationSourceStart, line.declarationEnd + 1, ' ');
      }
    }
  }

  /** Replaces a part that lacks the name, if it stands between one of the characters before and the one after. */
  private static boolean replace(char[] text, int start, int end, String before, char after, String by, NavigableSet<Integer> places) {
    int previous = start - 1;
    while (previous > 0 && Character.isWhitespace(text[previous])) {
      previous--;
    }
    if (end - start < by.length() || before.indexOf(text[previous]) < 0 || text[end] != after || !places.subSet(start, end).isEmpty()) {
      return false;
    }
    Arrays.fill(text, start, end, ' ');
    by.getChars(0, by.length(), text, start);
    return true;
  }
}
