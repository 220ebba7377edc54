package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.eclipse.jdt.core.dom.*;

/** The signature that is asked for, read against the present one of the target. */
final class NewSignature {
  /** A parameter as the caller of the tool wrote it. */
  record Asked(String from, String declaration, String value) {}

  /**
   * From is the index of the present parameter that it continues, or -1. Each snippet is null for
   * what stays or was not given. The type ends in the dots of a variable arity.
   */
  record Parameter(int from, String name, Snippet modifiers, Snippet type, Snippet value, boolean varargs) {}

  private static final String FORM = "Write each as `name`, `Type name`, `Type name = value` or `old -> Type name`.";

  /** The names of the target's present parameters. */
  final List<String> names;

  final boolean varargs;

  /** The qualified name of the target's type. */
  final String owner;

  /** Each is null if it stays. */
  final List<Parameter> parameters;

  final Snippet returnType;

  private final Draft home;
  private final MethodDeclaration method;

  NewSignature(Draft home, int offset, List<Asked> asked, String returned) {
    if (!(home.at(offset).getParent() instanceof MethodDeclaration declaration) || declaration.resolveBinding() == null) {
      throw new Refusal("unsupported", "the symbol is not declared as a method or a constructor", "Change it with edit_member.");
    }
    this.home = home;
    method = declaration;
    if (method.resolveBinding().isCanonicalConstructor() || method.isCompactConstructor()) {
      throw new Refusal("unsupported", "the parameters of a canonical constructor are the components of its record",
          "Use rename to rename a " +
	"component, or edit_member to change the record.");
    }
    names = Draft.nodes(method.parameters()).stream().map(node -> ((VariableDeclaration) node).getName().getIdentifier()).toList();
    varargs = method.isVarargs();
    owner = method.resolveBinding().getDeclaringClass().getQualifiedName();
    returnType = returned.isEmpty() ? null : readReturnType(returned);
    parameters = asked == null ? null : new ArrayList<>();
    for (Asked next : asked == null ? List.<Asked>of() : asked) {
      parameters.add(read(next));
    }
  }

  /** Reports whether each call and each lambda can stay as it is. */
  boolean keepsPlaces() {
    return parameters == null
        || parameters.size() == names.size() && IntStream.range(0, names.size()).allMatch(i -> parameters.get(i).from() == i)
            && !(varargs && !parameters.getLast().varargs());
  }

  /** Returns the new index of a present parameter, or -1. */
  int indexOf(int from) {
    return IntStream.range(0, parameters.size()).filter(i -> parameters.get(i).from() == from).findFirst().orElse(-1);
  }

  private Snippet readReturnType(String returned) {
    String source = "class C { " + returned + " m() {}";
    if (method.isConstructor()) {
      throw new Refusal("invalid_argument", "a constructor has no return type", "Leave `returnType` out.");
    }
    if (!(Snippet.member(home, source) instanceof MethodDeclaration parsed) || parsed.getReturnType2() == null
        || parsed.getReturnType2().getLength() != returned.length()) {
      throw new Refusal("invalid_argument", "\"" + returned + "\" is not a valid Java type",
          "Write it as in a declaration, with no modifiers.");
    }
    return returned.equals(home.text(method.getReturnType2())) ? null : snippet(source, parsed.getReturnType2());
  }

  private Snippet snippet(String source, ASTNode node) {
    return new Snippet(source, node, node.getStartPosition(), Draft.end(node), home, method);
  }

  private Parameter read(Asked asked) {
    String name = asked.declaration();
    String source = "class C { void m(" + asked.declaration() + ") {}";
    SingleVariableDeclaration declared = null;
    if (!name.codePoints().allMatch(Character::isJavaIdentifierPart)) {
      if (!(Snippet.member(home, source) instanceof MethodDeclaration parsed) || parsed.parameters().size() != 1) {
        throw new Refusal("invalid_argument", "\"" + name + "\" is not a valid Java parameter", FORM);
      }
      declared = (SingleVariableDeclaration) parsed.parameters().getFirst();
      name = declared.getName().getIdentifier();
      if (declared.getExtraDimensions() > 0) {
        throw new Refusal("invalid_argument", "the brackets of " + name + " belong after its type", FORM);
      }
    }
    String old = asked.from().isEmpty() ? name : asked.from();
    int from = names.indexOf(old);
    if (from < 0 && (declared == null || !asked.from().isEmpty())) {
      throw new Refusal("not_found", "there is no parameter " + old, FORM, names);
    }
    if (from >= 0 && (!asked.value().isEmpty() || indexOf(from) >= 0)) {
      throw new Refusal("invalid_argument", "the parameter " + old + " already exists, so it cannot be given a value or " +
	"listed twice", FORM);
    }
    if (declared == null) {
      return new Parameter(from, name, null, null, null, varargs && from == names.size() - 1);
    }
    int typeStart = declared.getType().getStartPosition();
    Snippet modifiers = declared.modifiers().isEmpty() ? null
        : new Snippet(source, declared, declared.getStartPosition(), typeStart, home, method);
    Snippet type = new Snippet(source, declared, typeStart, typeEnd(source, declared), home, method);
    if (from >= 0 && method.parameters().get(from) instanceof SingleVariableDeclaration present && present.getExtraDimensions() == 0) {
      String written = home.source.substring(present.getType().getStartPosition(), typeEnd(home.code, present));
      // An override may spell it with other type arguments.
      type = written.replaceAll("\\s", "").equals(type.text.replaceAll("\\s", "")) ? null : type;
    }
    return new Parameter(from, name, modifiers, type, readValue(asked.value()), declared.isVarargs());
  }

  static int typeEnd(String code, SingleVariableDeclaration parameter) {
    return parameter.isVarargs() ? code.lastIndexOf("...", parameter.getName().getStartPosition()) + 3 : Draft.end(parameter.getType());
  }

  private Snippet readValue(String value) {
    String source = "class C { Object f = " + value + ";";
    if (value.isEmpty()) {
      return null;
    }
    if (!(Snippet.member(home, source) instanceof FieldDeclaration field) || field.fragments().size() != 1) {
      throw new Refusal("invalid_argument", "\"" + value + "\" is not a valid Java expression", FORM);
    }
    return snippet(source, ((VariableDeclaration) field.fragments().getFirst()).getInitializer());
  }
}
