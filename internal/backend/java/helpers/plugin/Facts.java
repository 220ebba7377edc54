package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.dom.*;

/** Tells what the compiler knows of each expression in a file, for inlining and for moving members. */
final class Facts extends ASTVisitor {
  private static final Set<String> IMMUTABLE =
      Set.of("java.lang.String", "java.lang.Integer", "java.lang.Long", "java.lang.Double", "java.lang.Boolean", "java.lang.Character",
          "java.lang.Math");

  /** Offsets that are absent are -1. */
  static final class Fact {
    int start;
    int end;

    /** The erased type. That of a method's name is its result. */
    String type = "";

    /** What a name is: local, field, method, type, localType or package. */
    String kind = "";

    /** The package and the qualified name of a type, or of the class through which a member is found. */
    String packageName = "";

    String qualified = "";

    /** Where the declaration around the name is, through which it is found. */
    int via = -1;

    /** Where the name of the member that is meant is declared, if that is in this file. */
    int declared = -1;

    boolean declares;
    boolean isStatic;
    boolean isFinal;
    boolean isVolatile;
    boolean constant;
    boolean primitive;
    boolean immutable;
    boolean pure;

    /** Set if a value of a subtype could have another effect in this place, as by choosing another overload. */
    boolean exact;
  }

  private final List<Fact> facts = new ArrayList<>();
  private final CompilationUnit tree;

  private Facts(CompilationUnit tree) {
    this.tree = tree;
  }

  static Object of(String file, IProgressMonitor monitor) throws CoreException {
    Facts visitor = new Facts(Draft.of(file, monitor).tree);
    Draft.nodes(visitor.tree.types()).forEach(type -> type.accept(visitor));
    return Map.of("facts", visitor.facts);
  }

  @Override
  public void preVisit(ASTNode node) {
    ITypeBinding type = node instanceof Expression value ? value.resolveTypeBinding() : node instanceof Type t ? t.resolveBinding() : null;
    if (!(node instanceof Expression || node instanceof Type) || node instanceof SimpleType) {
      return;
    }
    Fact fact = new Fact();
    fact.start = node.getStartPosition();
    fact.end = Draft.end(node);
    if (node instanceof SimpleName name && name.resolveBinding() != null) {
      describe(name, name.resolveBinding(), fact);
      type = name.resolveBinding() instanceof IMethodBinding method ? method.getReturnType() : type;
    }
    if (type != null) {
      boolean takesItsType = node instanceof LambdaExpression || node instanceof MethodReference;
      fact.type = takesItsType || type.getErasure().getQualifiedName().isEmpty() ? "?" : type.getErasure().getQualifiedName();
      fact.primitive = type.isPrimitive();
      fact.immutable = type.isPrimitive() || IMMUTABLE.contains(fact.type);
    }
    if (node instanceof Expression value) {
      fact.constant = value.resolveConstantExpressionValue() != null;
      fact.exact = isExact(value);
    }
    if (node instanceof MethodInvocation call && call.resolveMethodBinding() instanceof IMethodBinding method) {
      fact.pure = fact.immutable && IMMUTABLE.contains(method.getDeclaringClass().getQualifiedName())
          && !Set.of("random", "getChars", "getBytes").contains(method.getName());
    }
    if (node instanceof ClassInstanceCreation creation && creation.resolveConstructorBinding() != null) {
      fact.declared = nameOf(tree.findDeclaringNode(creation.resolveConstructorBinding().getMethodDeclaration()));
    }
    facts.add(fact);
  }

  private void describe(SimpleName name, IBinding used, Fact fact) {
    IBinding binding = used instanceof IVariableBinding variable ? variable.getVariableDeclaration() : Keys.declaration(used);
    ITypeBinding owner = Keys.owner(binding);
    fact.declares = name.isDeclaration();
    fact.isStatic = Keys.isStatic(binding);
    fact.isFinal = Modifier.isFinal(binding.getModifiers());
    fact.isVolatile = binding instanceof IVariableBinding && Modifier.isVolatile(binding.getModifiers());
    fact.declared = nameOf(tree.findDeclaringNode(binding));
    fact.kind =
        switch (binding) {
          case IVariableBinding variable -> variable.isField() ? "field" : "local";
          case IMethodBinding method -> "method";
          case ITypeBinding type -> Keys.isLocal(type) ? "localType" : "type";
          default -> "package";
        };
    if (binding instanceof IVariableBinding variable && variable.isField() && owner == null) {
      fact.isFinal = true; // It is the length of an array.
    }
    for (ASTNode around = name.getParent(); owner != null && around != null && fact.via < 0; around = around.getParent()) {
      ITypeBinding enclosing = TypeNames.typeOf(around);
      ITypeBinding declaring = owner.getTypeDeclaration();
      boolean isInherited = !Modifier.isPrivate(binding.getModifiers());
      if (enclosing != null && (enclosing.isEqualTo(declaring)
          || isInherited && Keys.lineage(enclosing).stream().anyMatch(type -> type.getTypeDeclaration().isEqualTo(declaring)))) {
        fact.via = around instanceof AbstractTypeDeclaration type ? type.getName().getStartPosition() : around.getStartPosition();
        owner = Keys.isLocal(enclosing) || Modifier.isPublic(declaring.getModifiers()) ? owner : enclosing;
      }
    }
    ITypeBinding named = binding instanceof ITypeBinding type ? type : owner;
    if (named != null && named.getPackage() != null) {
      fact.packageName = named.getPackage().getName();
      fact.qualified = named.getErasure().getQualifiedName();
    }
  }

  private static int nameOf(ASTNode declaration) {
    return switch (declaration) {
      case VariableDeclaration variable -> variable.getName().getStartPosition();
      case MethodDeclaration method -> method.getName().getStartPosition();
      case AbstractTypeDeclaration type -> type.getName().getStartPosition();
      case TypeParameter parameter -> parameter.getName().getStartPosition();
      case null, default -> -1;
    };
  }

  private static boolean isExact(Expression value) {
    String place = value.getLocationInParent().getId();
    return switch (value.getParent()) {
      case ParenthesizedExpression group -> isExact(group);
      case MethodInvocation call when place.equals("arguments") -> hasChoices(call.resolveMethodBinding(), call.getExpression(), call);
      // A subtype of the receiver may add an overload, as List does to Collection's remove.
      case MethodInvocation call ->
          !call.arguments().isEmpty() || call.resolveMethodBinding() == null || Keys.isStatic(call.resolveMethodBinding())
              || Modifier.isPrivate(call.resolveMethodBinding().getModifiers());
      case ClassInstanceCreation creation -> hasChoices(creation.resolveConstructorBinding(), null, null);
      case VariableDeclarationFragment variable ->
          variable.getParent() instanceof VariableDeclarationStatement statement && statement.getType().isVar();
      case ReturnStatement statement -> false;
      case Assignment assignment -> false;
      case ArrayInitializer list -> false;
      case ThrowStatement statement -> false;
      case ExpressionStatement statement -> false;
      case InfixExpression operation -> false;
      case EnhancedForStatement loop -> false;
      case CastExpression cast -> false;
      default -> true;
    };
  }

  /** Reports whether the types of the arguments take part in choosing a method, or in how they are passed. */
  private static boolean hasChoices(IMethodBinding method, Expression receiver, ASTNode call) {
    if (method == null || method.isVarargs()) {
      return true;
    }
    List<ITypeBinding> searched = new ArrayList<>(List.of(method.getDeclaringClass()));
    if (receiver != null && receiver.resolveTypeBinding() != null) {
      searched.add(receiver.resolveTypeBinding());
    }
    for (ASTNode around = receiver == null ? call : null; around != null; around = around.getParent()) {
      if (TypeNames.typeOf(around) instanceof ITypeBinding enclosing) {
        searched.add(enclosing);
      }
    }
    return searched.stream()
        .flatMap(type -> Keys.lineage(type).stream())
        .flatMap(type -> List.of(type.getDeclaredMethods()).stream())
        .anyMatch(other -> other.getName().equals(method.getName())
            && (other.isVarargs() || other.getParameterTypes().length == method.getParameterTypes().length)
            && !other.isSubsignature(method) && !method.isSubsignature(other)
            && !other.getMethodDeclaration().isEqualTo(method.getMethodDeclaration()));
  }
}
