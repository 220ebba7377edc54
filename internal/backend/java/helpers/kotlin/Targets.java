package sextant.kotlin;

import com.intellij.psi.PsiCompiledElement;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiNameIdentifierOwner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kotlin.sequences.SequencesKt;
import org.jetbrains.kotlin.analysis.api.KaSession;
import org.jetbrains.kotlin.analysis.api.renderer.declarations.impl.KaDeclarationRendererForSource;
import org.jetbrains.kotlin.analysis.api.symbols.*;
import org.jetbrains.kotlin.analysis.api.symbols.markers.KaNamedSymbol;
import org.jetbrains.kotlin.analysis.api.types.KaType;
import org.jetbrains.kotlin.builtins.jvm.JavaToKotlinClassMap;
import org.jetbrains.kotlin.idea.references.KDocReference;
import org.jetbrains.kotlin.idea.references.KtReference;
import org.jetbrains.kotlin.load.kotlin.TypeMappingMode;
import org.jetbrains.kotlin.name.ClassId;
import org.jetbrains.kotlin.psi.*;

/** Gives each of the compiler's symbols a key: the place of its name in a source, or else its name in Java. */
final class Targets {
  private final KaSession session;

  Targets(KaSession session) {
    this.session = session;
  }

  /** Returns what a reference, which may be null, refers to. The name of a class may resolve to its companion. */
  List<KaSymbol> resolve(KtReference reference) {
    if (reference instanceof KDocReference link) {
      KaSymbol symbol = session.resolveToSymbolWithClassicKDocResolver(link);
      return symbol == null ? List.of() : List.of(symbol);
    }
    List<KaSymbol> symbols = reference == null ? new ArrayList<>() : new ArrayList<>(session.resolveToSymbols(reference));
    if (reference != null && session.isImplicitReferenceToCompanion(reference)) {
      symbols.replaceAll(session::getContainingDeclaration);
    }
    return symbols;
  }

  /** Returns the declarations behind a symbol. A property of a Java class is its getter, its setter or both. */
  List<KaSymbol> declared(KaSymbol symbol, boolean reads, boolean writes) {
    List<KaSymbol> symbols = new ArrayList<>();
    switch (symbol) {
      case KaSyntheticJavaPropertySymbol property -> {
        if (reads || property.getJavaSetterSymbol() == null) {
          symbols.addAll(declared(property.getJavaGetterSymbol(), true, false));
        }
        if (writes && property.getJavaSetterSymbol() != null) {
          symbols.addAll(declared(property.getJavaSetterSymbol(), true, false));
        }
      }
      case KaSamConstructorSymbol constructor -> symbols.add(session.getFunctionalInterface(constructor));
      case KaConstructorSymbol constructor when session.getOriginalConstructorIfTypeAliased(constructor) != null -> symbols.add(symbol);
      case KaBackingFieldSymbol field -> symbols.add(field.getOwningProperty());
      case KaCallableSymbol callable when callable.getOrigin() == KaSymbolOrigin.INTERSECTION_OVERRIDE ->
          session.getIntersectionOverriddenSymbols(callable).forEach(each -> symbols.add(session.getFakeOverrideOriginal(each)));
      case KaCallableSymbol callable when callable.getOrigin() == KaSymbolOrigin.DELEGATED ->
          symbols.addAll(SequencesKt.toList(session.getDirectlyOverriddenSymbols(callable)));
      case KaCallableSymbol callable -> symbols.add(session.getFakeOverrideOriginal(callable));
      default -> symbols.add(symbol);
    }
    return symbols;
  }

  /** Returns what a member overrides, the nearest first. */
  List<KaSymbol> overridden(KaSymbol symbol) {
    if (symbol instanceof KaValueParameterSymbol parameter) {
      symbol = parameter.getGeneratedPrimaryConstructorProperty();
    }
    List<KaSymbol> symbols = new ArrayList<>();
    if (symbol instanceof KaNamedFunctionSymbol || symbol instanceof KaPropertySymbol) {
      for (KaCallableSymbol above : SequencesKt.toList(session.getAllOverriddenSymbols((KaCallableSymbol) symbol))) {
        symbols.addAll(declared(above, true, true));
      }
    }
    return symbols;
  }

  /** Returns the expected declarations for an actual one. */
  List<KaSymbol> expected(KaSymbol symbol) {
    List<KaSymbol> symbols = new ArrayList<>();
    if (symbol instanceof KaValueParameterSymbol parameter && parameter.getGeneratedPrimaryConstructorProperty() != null) {
      symbols.addAll(session.getExpectsForActual(parameter.getGeneratedPrimaryConstructorProperty()));
    }
    if (symbol instanceof KaValueParameterSymbol parameter) {
      for (KaSymbol other : expected(session.getContainingDeclaration(parameter))) {
        List<KaValueParameterSymbol> parameters = ((KaFunctionSymbol) other).getValueParameters();
        parameters.stream().filter(it -> it.getName().equals(parameter.getName())).forEach(symbols::add);
      }
    } else if (symbol instanceof KaDeclarationSymbol declared) {
      symbols.addAll(session.getExpectsForActual(declared));
    }
    return symbols;
  }

  /** Returns the class or the type alias whose name calls a constructor. */
  KaSymbol constructed(KaConstructorSymbol constructor) {
    return session.getContainingDeclaration(constructor);
  }

  /** Returns null for what is declared nowhere, such as a package or the parameter "it". */
  String keyOf(KaSymbol symbol) {
    PsiElement source = sourceOf(symbol);
    return source != null ? keyOf(source) : javaName(symbol);
  }

  static String keyOf(PsiElement source) {
    return pathOf(source) + ":" + offsetOf(source);
  }

  private static String pathOf(PsiElement source) {
    return Path.of(source.getContainingFile().getVirtualFile().getPath()).toString();
  }

  private static int offsetOf(PsiElement source) {
    return source instanceof KtDeclaration declaration ? Declaration.nameOffset(declaration) : source.getTextOffset();
  }

  /** A generated member has the source of what it is made from, and counts as that only if it has its name. */
  private PsiElement sourceOf(KaSymbol symbol) {
    if (symbol.getOrigin() == KaSymbolOrigin.LIBRARY || symbol.getOrigin() == KaSymbolOrigin.JAVA_LIBRARY) {
      return null;
    }
    PsiElement source = symbol.getPsi();
    if (source == null || source instanceof PsiCompiledElement || source.getContainingFile() == null
        || source.getContainingFile().getVirtualFile() == null
        || source.getContainingFile() instanceof KtFile file && file.isCompiled()) {
      return null;
    }
    boolean isComponent = symbol instanceof KaNamedFunctionSymbol && source instanceof KtParameter;
    boolean isOther = symbol instanceof KaNamedSymbol named && source instanceof PsiNameIdentifierOwner owner
        && !named.getName().asString().equals(owner.getName());
    boolean isNamed = source instanceof PsiNameIdentifierOwner && !(source instanceof KtFunctionLiteral);
    return isNamed && (isComponent || !isOther) ? source : null;
  }

  private String javaName(KaSymbol symbol) {
    if (symbol instanceof KaClassLikeSymbol type) {
      return type.getClassId() == null ? null : javaName(type.getClassId());
    }
    if (!(symbol instanceof KaCallableSymbol callable) || symbol instanceof KaParameterSymbol) {
      return null;
    }
    ClassId ownerId = symbol instanceof KaConstructorSymbol constructor ? constructor.getContainingClassId()
        : callable.getCallableId() == null ? null : callable.getCallableId().getClassId();
    if (ownerId == null && callable.getCallableId() == null) {
      return null;
    }
    String facade = ownerId == null ? session.getContainingJvmClassName(callable) : null;
    String owner = ownerId != null ? javaName(ownerId) : facade != null ? facade : callable.getCallableId().getPackageName().asString();
    String name = switch (symbol) {
      case KaConstructorSymbol constructor -> owner.substring(owner.lastIndexOf('.') + 1);
      case KaKotlinPropertySymbol property when !property.isConst() -> session.getJavaGetterName(property).asString();
      default -> callable.getCallableId().getCallableName().asString();
    };
    boolean isField = symbol instanceof KaVariableSymbol && !(symbol instanceof KaKotlinPropertySymbol property && !property.isConst());
    return owner + "#" + name + (isField ? "" : "(" + String.join(",", parameterTypes(callable)) + ")");
  }

  /** Returns their simple names in Java. A receiver comes first. */
  List<String> parameterTypes(KaCallableSymbol callable) {
    List<String> parameters = new ArrayList<>();
    if (callable.getReceiverParameter() != null) {
      parameters.add(erased(callable.getReceiverParameter().getReturnType()));
    }
    if (callable instanceof KaFunctionSymbol function) {
      function.getValueParameters().forEach(it -> parameters.add(erased(it.getReturnType()) + (it.isVararg() ? "[]" : "")));
    }
    return parameters;
  }

  private static String javaName(ClassId id) {
    ClassId mapped = JavaToKotlinClassMap.INSTANCE.mapKotlinToJava(id.asSingleFqName().toUnsafe());
    return (mapped == null ? id : mapped).asSingleFqName().asString();
  }

  private String erased(KaType type) {
    return session.mapToJvmType(type, TypeMappingMode.DEFAULT).getClassName().replaceAll(".*[.$]", "");
  }

  /** Returns null for what has no key. */
  Declaration describe(KaSymbol symbol) {
    PsiElement source = sourceOf(symbol);
    if (source != null) {
      return describe(source);
    }
    Declaration declaration = new Declaration();
    declaration.library = javaName(symbol);
    declaration.key = declaration.library;
    if (declaration.key == null) {
      return null;
    }
    boolean isGenerated = symbol.getOrigin() == KaSymbolOrigin.SOURCE_MEMBER_GENERATED || symbol.getOrigin() == KaSymbolOrigin.PLUGIN;
    if (isGenerated && session.getContainingDeclaration(symbol) != null) {
      return describe(session.getContainingDeclaration(symbol)); // Such as copy() and values().
    }
    declaration.name = symbol instanceof KaNamedSymbol named ? named.getName().asString() : "constructor";
    declaration.kind = switch (symbol) {
      case KaClassSymbol type -> type.getClassKind() == KaClassKind.INTERFACE ? "interface" : "class";
      case KaClassLikeSymbol alias -> "type";
      case KaConstructorSymbol constructor -> "constructor";
      case KaFunctionSymbol function -> symbol.getLocation() == KaSymbolLocation.TOP_LEVEL ? "function" : "method";
      default -> "field";
    };
    declaration.signature = session.render((KaDeclarationSymbol) symbol, KaDeclarationRendererForSource.INSTANCE.getWITH_SHORT_NAMES())
        .replaceAll("(?m)^\\s*@.*\\n", "").replaceAll("\\s+", " ");
    return declaration;
  }

  static Declaration describe(PsiElement source) {
    Declaration declaration = source instanceof KtDeclaration own ? Declaration.of(own) : new Declaration();
    declaration.key = keyOf(source);
    declaration.file = pathOf(source);
    declaration.offset = offsetOf(source);
    return declaration;
  }
}
