package sextant.kotlin;

import com.intellij.openapi.Disposable;
import com.intellij.openapi.util.Disposer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kotlin.Unit;
import org.jetbrains.kotlin.analysis.api.platform.projectStructure.KotlinCompilerPluginsProvider;
import org.jetbrains.kotlin.analysis.api.projectStructure.KaModule;
import org.jetbrains.kotlin.analysis.api.standalone.StandaloneAnalysisAPISession;
import org.jetbrains.kotlin.analysis.api.standalone.StandaloneAnalysisAPISessionBuilder;
import org.jetbrains.kotlin.analysis.project.structure.builder.KtLibraryModuleBuilder;
import org.jetbrains.kotlin.analysis.project.structure.builder.KtModuleProviderBuilder;
import org.jetbrains.kotlin.analysis.project.structure.builder.KtSdkModuleBuilder;
import org.jetbrains.kotlin.analysis.project.structure.builder.KtSourceModuleBuilder;
import org.jetbrains.kotlin.cli.common.arguments.CommonCompilerArgumentsConfigurator;
import org.jetbrains.kotlin.cli.common.arguments.CommonCompilerArgumentsConfiguratorKt;
import org.jetbrains.kotlin.cli.common.arguments.K2JVMCompilerArguments;
import org.jetbrains.kotlin.cli.common.arguments.ParseCommandLineArgumentsKt;
import org.jetbrains.kotlin.config.JvmTarget;
import org.jetbrains.kotlin.config.LanguageVersionSettings;
import org.jetbrains.kotlin.platform.TargetPlatform;
import org.jetbrains.kotlin.platform.jvm.JvmPlatforms;
import org.jetbrains.kotlin.psi.KtFile;
import org.jetbrains.kotlin.psi.KtPsiFactory;

/** The modules, and a session that has the current state of their files. */
final class Model {
  /** A source set. Its name is the folder that has its Kotlin and Java files. Java sees the module name in internal members. */
  record Module(
      String name, String moduleName, String jdk, List<String> libraries, List<String> dependencies, List<String> friends,
      List<String> dependsOn, List<String> arguments, List<String> plugins, List<String> openAnnotations) {}

  /** The newest target, since no library is then too new to be inlined. */
  private static final TargetPlatform PLATFORM = JvmPlatforms.INSTANCE.jvmPlatformByTargetVersion(JvmTarget.JVM_25);

  /** Its session lives as long as the JVM, and so keeps the application with its open jars. */
  final KtPsiFactory parser = new KtPsiFactory(start(Disposer.newDisposable(), List.of()).getProject(), false);

  private long version;
  private List<Module> modules = List.of();
  private Session session;
  /** The files that have been written or removed since the session read them. */
  private final Set<String> stale = new HashSet<>();

  void update(long next, List<Module> nextModules, List<String> changed) {
    if (next == version) {
      return;
    }
    version = next;
    stale.addAll(changed);
    if (!nextModules.equals(modules)) {
      modules = nextModules;
      endSession();
    }
  }

  KtFile file(String path) {
    if (session != null && !stale.isEmpty() && !session.reload(stale)) {
      endSession();
    }
    stale.clear();
    if (session == null) {
      Disposable lifetime = Disposer.newDisposable();
      session = new Session(lifetime, start(lifetime, modules));
    }
    return session.file(path);
  }

  private void endSession() {
    if (session != null) {
      session.close();
      session = null;
    }
  }

  private static StandaloneAnalysisAPISession start(Disposable lifetime, List<Module> modules) {
    StandaloneAnalysisAPISessionBuilder builder = new StandaloneAnalysisAPISessionBuilder(lifetime, false);
    builder.buildKtModuleProvider(provider -> {
      provider.setPlatform(PLATFORM);
      Map<String, KaModule> built = new HashMap<>();
      modules.forEach(module -> add(provider, module, modules, built)); // Each comes after its dependencies and friends.
      return Unit.INSTANCE;
    });
    builder.registerProjectService(KotlinCompilerPluginsProvider.class, new Plugins(modules));
    return builder.build();
  }

  private static void add(KtModuleProviderBuilder provider, Module module, List<Module> all, Map<String, KaModule> built) {
    if (!built.containsKey(module.name())) {
      all.stream().filter(common -> module.dependsOn().contains(common.name())).forEach(common -> add(provider, common, all, built));
      built.put(module.name(), provider.addModule(sourceModule(provider, module, built)));
    }
  }

  private static KaModule sourceModule(KtModuleProviderBuilder provider, Module module, Map<String, KaModule> built) {
    KtSourceModuleBuilder source = new KtSourceModuleBuilder(provider.getCoreApplicationEnvironment(), provider.getProject());
    source.setPlatform(PLATFORM);
    source.setModuleName(module.moduleName());
    source.addSourceRoot(Path.of(module.name()));
    source.setLanguageVersionSettings(settings(module.arguments()));
    module.dependencies().stream().filter(built::containsKey).forEach(name -> source.addRegularDependency(built.get(name)));
    module.friends().stream().filter(built::containsKey).forEach(name -> source.addFriendDependency(built.get(name)));
    module.dependsOn().forEach(name -> source.addDependsOnDependency(built.get(name)));
    source.addRegularDependency(built.computeIfAbsent(module.jdk(), home -> {
      KtSdkModuleBuilder jdk = new KtSdkModuleBuilder(provider.getCoreApplicationEnvironment(), provider.getProject());
      jdk.addBinaryRootsFromJdkHome(Path.of(home), false);
      return library(provider, jdk, home);
    }));
    for (String jar : module.libraries()) {
      source.addRegularDependency(built.computeIfAbsent(jar, path -> {
        KtLibraryModuleBuilder library = new KtLibraryModuleBuilder(provider.getCoreApplicationEnvironment(), provider.getProject(), false);
        library.addBinaryRoot(Path.of(path));
        return library(provider, library, path);
      }));
    }
    return source.build();
  }

  private static KaModule library(KtModuleProviderBuilder provider, KtLibraryModuleBuilder library, String name) {
    library.setPlatform(PLATFORM);
    library.setLibraryName(name);
    return provider.addModule(library.build());
  }

  private static LanguageVersionSettings settings(List<String> given) {
    K2JVMCompilerArguments arguments = new K2JVMCompilerArguments();
    ParseCommandLineArgumentsKt.parseCommandLineArguments(given, arguments, true);
    return CommonCompilerArgumentsConfiguratorKt.toLanguageVersionSettings(
        arguments, CommonCompilerArgumentsConfigurator.Reporter.DoNothing.INSTANCE);
  }
}
