package sextant.plugin;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.ToolFactory;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.compiler.IScanner;
import org.eclipse.jdt.core.compiler.ITerminalSymbols;
import org.eclipse.jdt.core.compiler.InvalidInputException;
import org.eclipse.jdt.core.dom.*;

/** Lists what each type and method of a text mentions. It reads only syntax, so the text may be an old version. */
final class Mentions extends ASTVisitor {
  /** A method, or a type with its fields, initializers and constructors. What a body declares is part of it. */
  static final class Declaration {
    /** The qualified name of the enclosing type, which is empty at the top. */
    String owner = "";
    String name = "";
    boolean isType;
    boolean isRecord;
    /** Set for a method that is neither static nor private. */
    boolean isVirtual;
    /** Set for a static method that makes its own type from one string. */
    boolean isFactory;
    /** Stands for its tokens. */
    String digest;
    final Set<String> names = new TreeSet<>();
    final Set<String> qualifiedNames = new TreeSet<>();
    final Set<String> calls = new TreeSet<>();
    final Set<String> stringWords = new TreeSet<>();
    final Set<String> classLiterals = new TreeSet<>();
    /** Those of the declaration itself and of its parameters. */
    final Set<String> annotations = new TreeSet<>();
    final Set<String> supertypes = new TreeSet<>();
    /** Set if it loads a class by a computed name. */
    boolean loadsClasses;
    final transient StringBuilder tokens = new StringBuilder();
  }

  /** The imports end in ".*" if they are on demand. */
  record Source(String packageName, List<String> imports, List<Declaration> declarations, boolean broken) {}

  private final List<Declaration> declarations = new ArrayList<>();
  private final Map<ASTNode, Declaration> open = new HashMap<>();
  private final List<Declaration> stack = new ArrayList<>();
  /** The innermost declaration at each offset. */
  private final Declaration[] owners;
  private final String packageName;

  private Mentions(String packageName, int length) {
    this.packageName = packageName;
    owners = new Declaration[length];
  }

  static List<Source> in(List<String> texts, IProgressMonitor monitor) {
    List<Source> sources = new ArrayList<>();
    for (String text : texts) {
      Declarations.checkCancelled(monitor);
      sources.add(read(text.toCharArray()));
    }
    return sources;
  }

  private static Source read(char[] text) {
    String level = JavaCore.latestSupportedJavaVersion();
    Map<String, String> options = new HashMap<>();
    JavaCore.setComplianceOptions(level, options);
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    parser.setCompilerOptions(options);
    parser.setSource(text);
    CompilationUnit tree = (CompilationUnit) parser.createAST(null);
    Mentions found = new Mentions(tree.getPackage() == null ? "" : tree.getPackage().getName().toString(), text.length);
    tree.types().forEach(type -> ((ASTNode) type).accept(found));
    List<String> imports = new ArrayList<>();
    for (Object each : tree.imports()) {
      ImportDeclaration imported = (ImportDeclaration) each;
      imports.add(imported.getName() + (imported.isOnDemand() ? ".*" : ""));
    }
    boolean broken = !found.digest(text, level) || Arrays.stream(tree.getProblems()).anyMatch(IProblem::isError);
    return new Source(found.packageName, imports, found.declarations, broken);
  }

  private boolean digest(char[] text, String level) {
    IScanner scanner = ToolFactory.createScanner(false, false, false, level, level);
    scanner.setSource(text);
    try {
      while (scanner.getNextToken() != ITerminalSymbols.TokenNameEOF) {
        Declaration owner = owners[scanner.getCurrentTokenStartPosition()];
        if (owner != null) {
          // A text block's line ends are those of the checkout, and the compiler ignores that.
          owner.tokens.append(new String(scanner.getRawTokenSource()).replace("\r\n", "\n")).append('\0');
        }
      }
    } catch (InvalidInputException malformed) {
      return false;
    }
    for (Declaration declaration : declarations) {
      declaration.digest = UUID.nameUUIDFromBytes(declaration.tokens.toString().getBytes(StandardCharsets.UTF_8)).toString();
    }
    return true;
  }

  private Declaration current() {
    return stack.getLast();
  }

  @Override
  public void preVisit(ASTNode node) {
    boolean isMember = stack.isEmpty() || node.getParent() instanceof AbstractTypeDeclaration && open.containsKey(node.getParent());
    if (isMember && node instanceof AbstractTypeDeclaration type) {
      Declaration declaration = begin(type, type.getName());
      declaration.isType = true;
      declaration.isRecord = type instanceof RecordDeclaration;
    } else if (isMember && node instanceof MethodDeclaration method && !method.isConstructor()) {
      String ownerName = current().name;
      Declaration declaration = begin(method, method.getName());
      boolean isStatic = Modifier.isStatic(method.getModifiers());
      declaration.isVirtual = !isStatic && !Modifier.isPrivate(method.getModifiers());
      declaration.isFactory = isStatic && method.parameters().size() == 1
          && ownerName.equals(String.valueOf(method.getReturnType2()))
          && ((SingleVariableDeclaration) method.parameters().getFirst()).getType().toString().matches("String|CharSequence");
    } else if (node instanceof Annotation annotation && isOnDeclaration(annotation)) {
      current().annotations.add(annotation.getTypeName().toString());
    } else if (node instanceof Type type && open.containsKey(node.getParent()) && current().isType) {
      current().supertypes.add(type.getLocationInParent().getId().startsWith("super") ? rawName(type) : "Object");
    }
  }

  private boolean isOnDeclaration(Annotation annotation) {
    ASTNode parent = annotation.getParent();
    return open.containsKey(parent) || parent instanceof SingleVariableDeclaration && open.containsKey(parent.getParent());
  }

  private static String rawName(Type type) {
    return switch (type) {
      case ParameterizedType generic -> rawName(generic.getType());
      case ArrayType array -> rawName(array.getElementType());
      case SimpleType simple -> simple.getName().toString();
      default -> type.toString();
    };
  }

  private Declaration begin(BodyDeclaration node, SimpleName name) {
    Declaration declaration = new Declaration();
    declaration.name = name.getIdentifier();
    if (!stack.isEmpty()) {
      String outer = current().owner.isEmpty() ? packageName : current().owner;
      declaration.owner = outer.isEmpty() ? current().name : outer + "." + current().name;
    }
    Arrays.fill(owners, node.getStartPosition(), node.getStartPosition() + node.getLength(), declaration);
    declarations.add(declaration);
    open.put(node, declaration);
    stack.add(declaration);
    return declaration;
  }

  @Override
  public void postVisit(ASTNode node) {
    if (open.remove(node) != null) {
      stack.removeLast();
    }
  }

  @Override
  public boolean visit(SimpleName name) {
    ASTNode parent = name.getParent();
    boolean isCall = name.getLocationInParent().getId().equals("name")
        && (parent instanceof MethodInvocation || parent instanceof SuperMethodInvocation || parent instanceof MethodReference);
    if (isCall) {
      current().calls.add(name.getIdentifier());
    } else if (!name.isDeclaration()) {
      current().names.add(name.getIdentifier());
    }
    return false;
  }

  @Override
  public boolean visit(QualifiedName name) {
    if (name.getQualifier() instanceof QualifiedName && !(name.getParent() instanceof QualifiedName)) {
      current().qualifiedNames.add(name.getFullyQualifiedName());
    }
    return true;
  }

  @Override
  public boolean visit(MethodInvocation call) {
    String name = call.getName().getIdentifier();
    boolean isLoad = name.equals("loadClass") || name.equals("forName") && !String.valueOf(call.getExpression()).endsWith("Charset");
    if (isLoad && !call.arguments().isEmpty() && !(call.arguments().getFirst() instanceof StringLiteral)) {
      current().loadsClasses = true;
    }
    return true;
  }

  @Override
  public boolean visit(TypeLiteral literal) {
    String name = rawName(literal.getType());
    current().classLiterals.add(name.substring(name.lastIndexOf('.') + 1));
    return true;
  }

  @Override
  public boolean visit(StringLiteral literal) {
    return addWords(literal.getEscapedValue());
  }

  @Override
  public boolean visit(TextBlock block) {
    return addWords(block.getEscapedValue());
  }

  private boolean addWords(String literal) {
    current().stringWords.addAll(Arrays.asList(literal.split("(?:\\\\[a-z]|[^\\p{L}\\p{N}_])+")));
    return false;
  }
}
