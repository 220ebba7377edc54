package sextant.kotlin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.kotlin.allopen.AllOpenPluginNames;
import org.jetbrains.kotlin.allopen.fir.FirAllOpenExtensionRegistrar;
import org.jetbrains.kotlin.analysis.api.platform.projectStructure.KotlinCompilerPluginsProvider;
import org.jetbrains.kotlin.analysis.api.projectStructure.KaModule;
import org.jetbrains.kotlin.analysis.api.projectStructure.KaSourceModule;
import org.jetbrains.kotlin.extensions.ExtensionPointDescriptor;
import org.jetbrains.kotlin.fir.extensions.FirExtensionRegistrarAdapter;
import org.jetbrains.kotlinx.serialization.compiler.fir.FirSerializationExtensionRegistrar;

/** The compiler plugins of each module. No-arg needs none, as no Kotlin source can see the constructor that it adds. */
final class Plugins implements KotlinCompilerPluginsProvider {
  private final Map<String, List<Object>> registrars = new HashMap<>();

  Plugins(List<Model.Module> modules) {
    for (Model.Module module : modules) {
      List<Object> own = new ArrayList<>();
      List<String> open = new ArrayList<>(module.openAnnotations());
      for (String plugin : module.plugins()) {
        open.addAll(AllOpenPluginNames.INSTANCE.getSUPPORTED_PRESETS().getOrDefault(plugin, List.of()));
      }
      if (!open.isEmpty()) {
        own.add(new FirAllOpenExtensionRegistrar(open));
      }
      if (module.plugins().contains("serialization")) {
        own.add(new FirSerializationExtensionRegistrar());
      }
      registrars.put(module.moduleName(), own);
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> List<T> getRegisteredExtensions(KaModule module, ExtensionPointDescriptor<T> point) {
    if (point == FirExtensionRegistrarAdapter.Companion && module instanceof KaSourceModule source) {
      return (List<T>) registrars.getOrDefault(source.getName(), List.of());
    }
    return List.of();
  }

  @Override
  public boolean isPluginOfTypeRegistered(KaModule module, CompilerPluginType type) {
    return false;
  }
}
