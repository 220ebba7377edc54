package sextant.plugin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.*;

/** A piece of code that is written as for one declaration, and can be spelled for other files. */
final class Snippet {
  /** A name in the text, with the type that it means or, for a static member, that declares it. */
  private record Mention(int start, String name, String type, boolean member) {
    /** A type of the default package is taken for one too, as neither can be imported. */
    boolean isTypeParameter() {
      return !type.contains(".");
    }
  }

  final String text;
  private final List<Mention> mentions = new ArrayList<>();

  /** Parses a class that lacks its closing brace, and returns its member. That is null unless it is the only one, and sound. */
  static BodyDeclaration member(Draft home, String source) {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    parser.setCompilerOptions(home.project().getOptions(true));
    parser.setSource((source + "\n}").toCharArray());
    CompilationUnit tree = (CompilationUnit) parser.createAST(null);
    boolean sound = tree.types().size() == 1 && List.of(tree.getProblems()).stream().noneMatch(IProblem::isError);
    List<?> members = sound ? ((AbstractTypeDeclaration) tree.types().getFirst()).bodyDeclarations() : List.of();
    return members.size() == 1 ? (BodyDeclaration) members.getFirst() : null;
  }

  /** Takes the range of a parsed source that lies in a node. The scope is where its names are looked up. */
  Snippet(String source, ASTNode node, int start, int end, Draft home, ASTNode scope) {
    text = source.substring(start, end);
    node.accept(
        new ASTVisitor() {
          @Override
          public boolean visit(SimpleName name) {
            if (start <= name.getStartPosition() && Draft.end(name) <= end && Draft.isUnqualified(name)) {
              note(name, name.getStartPosition() - start, home, scope);
            }
            return false;
          }
        });
  }

  private Snippet(String text) {
    this.text = text;
  }

  /** Returns a type without its arguments, and with Object for a type parameter. */
  Snippet erased() {
    Snippet erased = new Snippet(text.replaceAll("(?s)<.*>", ""));
    if (mentions.isEmpty() || mentions.getFirst().start() > 0) {
      return erased;
    }
    Mention first = mentions.getFirst();
    if (first.isTypeParameter()) {
      return new Snippet("Object" + erased.text.substring(first.name().length()));
    }
    erased.mentions.add(first);
    return erased;
  }

  private void note(SimpleName name, int start, Draft home, ASTNode scope) {
    String word = name.getIdentifier();
    // A qualified type is imported like any other.
    for (ASTNode whole = name.getParent(); whole instanceof QualifiedName qualified && Character.isLowerCase(word.charAt(0));
        whole = whole.getParent()) {
      String type = qualified.getFullyQualifiedName();
      if (text.startsWith(type, start) && TypeNames.find(home.project(), type) != null) {
        mentions.add(new Mention(start, type, type, false));
        return;
      }
    }
    boolean called = name.getLocationInParent() == MethodInvocation.NAME_PROPERTY;
    boolean typed = name.getParent() instanceof SimpleType
        || name.getParent() instanceof Annotation annotation && annotation.getTypeName() == name;
    String owner = typed ? null : staticOwner(home, scope, word, called);
    if (owner != null) {
      mentions.add(new Mention(start, word, owner, true));
      return;
    }
    boolean qualifies = name.getParent() instanceof QualifiedName
        || name.getLocationInParent().getId().equals("expression") && !(name.getParent() instanceof CastExpression);
    if (!typed && !(qualifies && Character.isUpperCase(word.charAt(0)))) {
      return;
    }
    String type = TypeNames.meaning(home, scope, word);
    List<String> candidates = type == null ? TypeNames.importable(home.project(), word) : List.of(type);
    if (candidates.size() > 1) {
      throw new Refusal("ambiguous", "more than one import could provide " + word, "Use one of the qualified names in the " +
	"candidates.", candidates);
    }
    candidates.forEach(candidate -> mentions.add(new Mention(start, word, candidate, false)));
  }

  /** Returns the type through which a static field or method is in scope, or null. */
  private static String staticOwner(Draft draft, ASTNode scope, String name, boolean called) {
    for (ASTNode node = scope; node != null; node = node.getParent()) {
      for (ITypeBinding type : TypeNames.typeOf(node) == null ? List.<ITypeBinding>of() : Keys.lineage(TypeNames.typeOf(node))) {
        for (IBinding member : called ? type.getDeclaredMethods() : type.getDeclaredFields()) {
          if (member.getName().equals(name)) {
            return Keys.isStatic(member) && !Keys.isLocal(type) ? type.getErasure().getQualifiedName() : null;
          }
        }
      }
    }
    return draft.importDeclarations().stream()
        .filter(declaration -> declaration.isStatic() && Draft.spelling(declaration).endsWith("." + name))
        .map(declaration -> ((QualifiedName) declaration.getName()).getQualifier().getFullyQualifiedName())
        .findFirst()
        .orElse(null);
  }

  /**
   * Returns the text for a place, and adds the imports that it needs there. The arguments replace
   * type parameters, and the words gather the simple names that were written.
   */
  String spelledAt(Draft draft, ASTNode at, Map<String, String> arguments, Set<String> words) {
    StringBuilder spelled = new StringBuilder(text);
    for (Mention mention : mentions.reversed()) {
      String name = mention.name();
      if (!mention.member()) {
        name = mention.isTypeParameter() ? arguments.getOrDefault(name, name) : spell(draft, at, mention.type());
      } else if (!mention.type()
          .equals(staticOwner(draft, at, name,
          text.substring(mention.start() + name.length()).stripLeading().startsWith("(")))) {
        name = spell(draft, at, mention.type()) + "." + name;
      }
      words.add(name.split("\\.")[0]);
      spelled.replace(mention.start(), mention.start() + mention.name().length(), name);
    }
    return spelled.toString();
  }

  private static String spell(Draft draft, ASTNode at, String type) {
    String simple = type.substring(type.lastIndexOf('.') + 1);
    String meant = TypeNames.meaning(draft, at, simple);
    if (meant == null) {
      draft.changeImport(null, type);
    }
    return meant == null || meant.equals(type) ? simple : type;
  }

  /** Returns what a subtype passes for the type parameters of a type, by their names. */
  static Map<String, String> typeArguments(ITypeBinding subtype, String generic) {
    Map<String, String> arguments = new HashMap<>();
    for (ITypeBinding above : subtype == null ? List.<ITypeBinding>of() : Keys.lineage(subtype)) {
      for (int i = 0; above.getErasure().getQualifiedName().equals(generic) && i < above.getTypeArguments().length; i++) {
        arguments.put(above.getTypeDeclaration().getTypeParameters()[i].getName(), above.getTypeArguments()[i].getName());
      }
    }
    return arguments;
  }
}
