package sextant.plugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.*;

/** What each name in one source file is bound to. */
final class Uses extends ASTVisitor {
  /**
   * A use with no keys is of a name that does not resolve. A call's receiver is the type through
   * which it is dispatched, and its keys go on with those of the methods that its own overrides.
   */
  record Use(int offset, List<String> keys, String receiver, boolean call, String access, boolean uncertain) {}

  /** A type that has no qualified name. */
  record LocalType(String key, Declarations.Symbol symbol, List<String> supertypes) {}

  /** The uses by the name of what they use. A constructor's is that of its class. */
  final Map<String, List<Use>> byName = new HashMap<>();

  final List<LocalType> localTypes = new ArrayList<>();

  /** The lambdas and method references. Their keys are those of the methods and the types that they implement. */
  final List<Use> lambdas = new ArrayList<>();

  /** If set, the uses of other names are left out, and so are the local types and the lambdas. */
  private final String only;

  private final boolean mayBeBroken;

  private CompilationUnit tree;
  private String source;
  private Keys keys;
  private Map<IBinding, List<String>> families = new HashMap<>();

  Uses(CompilationUnit tree, String source, String only) {
    super(true);
    this.only = only;
    mayBeBroken = Arrays.stream(tree.getProblems()).anyMatch(problem -> problem.isError() || (problem.getID() & IProblem.Syntax) != 0);
    this.tree = tree;
    this.source = source;
    this.keys = new Keys(tree);
    tree.accept(this);
    // These would keep the compiler's whole environment alive.
    this.tree = null;
    this.source = null;
    this.keys = null;
    this.families = null;
  }

  @Override
  public boolean visit(SimpleName name) {
    if (!wants(name.getIdentifier())) {
      return false;
    }
    int offset = Math.clamp(name.getStartPosition(), 0, source.length());
    // What Lombok generates stands at its annotation.
    String spelled = source.substring(offset, Math.min(offset + name.getLength(), source.length()));
    boolean written = spelled.equals(name.getIdentifier()) || spelled.contains("\\u");
    if (!written || name.isVar() || name.isDeclaration() || name.getLocationInParent() == MethodDeclaration.NAME_PROPERTY) {
      return false;
    }
    ASTNode parent = name.getParent();
    boolean call =
        name.getLocationInParent() == MethodInvocation.NAME_PROPERTY
            || name.getLocationInParent() == SuperMethodInvocation.NAME_PROPERTY
            || parent instanceof MethodReference && name.getLocationInParent().getId().equals("name");
    IBinding binding = name.resolveBinding();
    String access = within(name, Javadoc.class) ? "doc" : within(name, ImportDeclaration.class) ? "reference" : access(name);
    if (binding == null || binding.isRecovered()) {
      if (!access.equals("doc") && !isLabel(name)) {
        add(name.getIdentifier(), new Use(offset, List.of(), null, call, access, true));
      }
    } else if (!(binding instanceof IPackageBinding || binding instanceof IModuleBinding)) {
      boolean member = access.equals("reference") && !(binding instanceof ITypeBinding) && Keys.owner(binding) != null;
      List<String> family = member ? List.of(keys.imported(binding)) : access.equals("doc") ? List.of(keys.of(binding)) : family(binding);
      add(name.getIdentifier(), new Use(offset, family, call ? receiver(parent, binding) : null, call, access, failsAt(offset)));
    }
    return false;
  }

  NameSearch.Found of(String name) {
    return new NameSearch.Found(byName.getOrDefault(name, List.of()), mayBeBroken);
  }

  private boolean wants(String name) {
    return only == null || only.equals(name);
  }

  private void add(String name, Use use) {
    byName.computeIfAbsent(name.intern(), absent -> new ArrayList<>(2)).add(use);
  }

  private List<String> family(IBinding used) {
    return families.computeIfAbsent(
        Keys.declaration(used),
        binding -> {
          List<String> family = new ArrayList<>(List.of(keys.of(binding).intern()));
          if (binding instanceof IMethodBinding method) {
            Keys.overridden(method).forEach(other -> family.add(keys.of(other).intern()));
            if (method.getParameterTypes().length == 0) {
              family.add(keys.of(Keys.component(method.getDeclaringClass(), method)).intern());
            }
          }
          return family;
        });
  }

  private String receiver(ASTNode call, IBinding method) {
    if (call instanceof SuperMethodInvocation || call instanceof SuperMethodReference) {
      return null;
    }
    Expression receiver =
        call instanceof MethodInvocation invocation
            ? invocation.getExpression()
            : call instanceof ExpressionMethodReference reference ? reference.getExpression() : null;
    ITypeBinding type = receiver == null ? null : receiver.resolveTypeBinding();
    boolean named = type != null && !type.isTypeVariable() && !type.isCapture() && !type.isArray() && !type.isIntersectionType();
    return keys.of(named ? type : Keys.owner(method)).intern();
  }

  private boolean failsAt(int offset) {
    for (IProblem problem : tree.getProblems()) {
      if (problem.isError() && problem.getSourceStart() == offset && (problem.getID() & IProblem.MethodRelated) != 0) {
        return true;
      }
    }
    return false;
  }

  private static boolean isLabel(SimpleName name) {
    return name.getLocationInParent().getId().equals("label");
  }

  private static boolean within(ASTNode node, Class<?> kind) {
    while (node != null && !kind.isInstance(node) && !(node instanceof Statement)) {
      node = node.getParent();
    }
    return kind.isInstance(node);
  }

  private static String access(ASTNode node) {
    while (node.getParent() instanceof ParenthesizedExpression
        || node.getLocationInParent() == QualifiedName.NAME_PROPERTY
        || node.getLocationInParent() == FieldAccess.NAME_PROPERTY
        || node.getLocationInParent() == SuperFieldAccess.NAME_PROPERTY) {
      node = node.getParent();
    }
    boolean assigned = node.getLocationInParent() == Assignment.LEFT_HAND_SIDE_PROPERTY;
    return switch (node.getParent()) {
      case Assignment assignment when assigned ->
          assignment.getOperator() == Assignment.Operator.ASSIGN ? "write" : "readWrite";
      case PostfixExpression step -> "readWrite";
      case PrefixExpression step when step.getOperator().toString().length() == 2 -> "readWrite";
      default -> "read";
    };
  }

  @Override
  public void postVisit(ASTNode node) {
    if (only == null && (node instanceof LambdaExpression || node instanceof MethodReference)) {
      ITypeBinding type = ((Expression) node).resolveTypeBinding();
      if (type != null && type.getFunctionalInterfaceMethod() != null) {
        List<String> implemented = new ArrayList<>(family(type.getFunctionalInterfaceMethod()));
        for (ITypeBinding part : type.isIntersectionType() ? type.getTypeBounds() : new ITypeBinding[] {type}) {
          Keys.lineage(part.getErasure()).forEach(above -> implemented.add(keys.of(above).intern()));
        }
        lambdas.add(new Use(node.getStartPosition(), implemented, null, false, null, false));
      }
    }
    switch (node) {
      case ClassInstanceCreation creation -> constructs(lastName(creation.getType()), creation.resolveConstructorBinding());
      case CreationReference reference -> constructs(lastName(reference.getType()), reference.resolveMethodBinding());
      case ConstructorInvocation call -> constructs(call, call.resolveConstructorBinding());
      case SuperConstructorInvocation call -> constructs(call, call.resolveConstructorBinding());
      case EnumConstantDeclaration constant -> constructs(constant.getName(), constant.resolveConstructorBinding());
      case SingleMemberAnnotation annotation when wants("value") && annotation.resolveTypeBinding() != null -> {
        for (IMethodBinding element : annotation.resolveTypeBinding().getDeclaredMethods()) {
          if (element.getName().equals("value")) {
            add("value", new Use(annotation.getValue().getStartPosition(), family(element), null, true, "reference", false));
          }
        }
      }
      case AnonymousClassDeclaration body -> declares(body, body.resolveBinding());
      case AbstractTypeDeclaration type -> {
        declares(type, type.resolveBinding());
        callsSuperUnsaid(type);
      }
      default -> {}
    }
  }

  private static ASTNode lastName(Type type) {
    return switch (type) {
      case ParameterizedType generic -> lastName(generic.getType());
      case SimpleType simple -> simple.getName() instanceof QualifiedName name ? name.getName() : simple.getName();
      case QualifiedType qualified -> qualified.getName();
      case NameQualifiedType qualified -> qualified.getName();
      default -> type;
    };
  }

  private void constructs(ASTNode place, IMethodBinding constructor) {
    if (constructor == null) {
      if (place instanceof SimpleName name) {
        add(name.getIdentifier(), new Use(name.getStartPosition(), List.of(), null, true, "reference", true));
      }
      return;
    }
    IMethodBinding called = Trees.declaredConstructor(constructor);
    if (called.getDeclaringClass() != null && wants(called.getDeclaringClass().getTypeDeclaration().getName())) {
      String name = called.getDeclaringClass().getTypeDeclaration().getName();
      add(name, new Use(place.getStartPosition(), List.of(keys.of(called)), null, true, "reference", false));
    }
  }

  /** A constructor that calls no other, and the default one, call the one of the superclass that takes nothing. */
  private void callsSuperUnsaid(AbstractTypeDeclaration declaration) {
    ITypeBinding parent = declaration.resolveBinding() == null ? null : declaration.resolveBinding().getSuperclass();
    if (parent == null || !(declaration instanceof TypeDeclaration type) || type.getSuperclassType() == null) {
      return;
    }
    IMethodBinding called = null;
    for (IMethodBinding method : parent.getDeclaredMethods()) {
      int count = method.getParameterTypes().length;
      if (method.isConstructor() && (count == 0 || count == 1 && method.isVarargs() && called == null)) {
        called = method;
      }
    }
    List<MethodDeclaration> constructors = Arrays.stream(type.getMethods()).filter(MethodDeclaration::isConstructor).toList();
    if (called != null && constructors.isEmpty()) {
      constructs(type.getName(), called);
    }
    for (MethodDeclaration constructor : constructors) {
      List<?> body = constructor.getBody() == null ? List.of() : constructor.getBody().statements();
      if (called != null && body.stream().noneMatch(s -> s instanceof ConstructorInvocation || s instanceof SuperConstructorInvocation)) {
        constructs(constructor.getName(), called);
      }
    }
  }

  private void declares(ASTNode node, ITypeBinding type) {
    if (only == null && type != null && Keys.isLocal(type)) {
      List<String> supertypes = Keys.directSupertypes(type).stream().map(keys::of).toList();
      localTypes.add(new LocalType(keys.of(type), Trees.local(node, type), supertypes));
    }
  }
}
