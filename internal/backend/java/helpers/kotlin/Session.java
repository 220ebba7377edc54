package sextant.kotlin;

import com.intellij.core.CoreApplicationEnvironment;
import com.intellij.openapi.Disposable;
import com.intellij.openapi.application.ApplicationManager;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.util.Disposer;
import com.intellij.openapi.util.Key;
import com.intellij.psi.AbstractFileViewProvider;
import com.intellij.psi.PsiManager;
import com.intellij.psi.PsiTreeChangeListener;
import com.intellij.psi.impl.PsiModificationTrackerImpl;
import com.intellij.psi.util.PsiModificationTracker;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.kotlin.analysis.api.platform.declarations.KotlinDeclarationProviderFactory;
import org.jetbrains.kotlin.analysis.api.platform.modification.UtilsKt;
import org.jetbrains.kotlin.analysis.api.standalone.StandaloneAnalysisAPISession;
import org.jetbrains.kotlin.analysis.api.standalone.base.declarations.KotlinStandaloneDeclarationProviderFactory;
import org.jetbrains.kotlin.name.FqName;
import org.jetbrains.kotlin.psi.KtFile;

/** A standalone session that can read an edited Kotlin file again. It keeps the other syntax trees, and the libraries' symbols. */
final class Session {
  private final Disposable lifetime;
  private final Project project;
  private final CoreApplicationEnvironment environment;
  private final Map<String, KtFile> files = new HashMap<>();
  private final Map<String, FqName> packages = new HashMap<>();

  Session(Disposable lifetime, StandaloneAnalysisAPISession standalone) {
    this.lifetime = lifetime;
    project = standalone.getProject();
    environment = standalone.getCoreApplicationEnvironment();
    // A reload tells these listeners, whose extension point the compiler leaves out.
    CoreApplicationEnvironment.registerExtensionPoint(
        project.getExtensionArea(), PsiTreeChangeListener.EP.getName(), PsiTreeChangeListener.class);
    standalone.getModulesWithFiles().values().forEach(sources -> sources.forEach(source -> {
      if (source instanceof KtFile file) {
        String path = Path.of(file.getVirtualFilePath()).toString();
        files.put(path, file);
        packages.put(path, file.getPackageFqName());
      }
    }));
  }

  KtFile file(String path) {
    if (!files.containsKey(path)) {
      throw new IllegalArgumentException("no module has " + path);
    }
    return files.get(path);
  }

  /** Returns false if the change needs a new session: it is to Java, to a package, or to which files there are. */
  boolean reload(Set<String> paths) {
    if (!paths.stream().allMatch(path -> files.containsKey(path) && Files.exists(Path.of(path)))) {
      return false;
    }
    try {
      for (String path : paths) {
        KtFile file = files.get(path);
        forgetText((AbstractFileViewProvider) file.getViewProvider());
        String text = Files.readString(Path.of(path));
        if (!file.getText().equals(text) || !file.getPackageFqName().equals(packages.get(path))) {
          return false;
        }
      }
      reindex();
      ApplicationManager.getApplication().runWriteAction(this::dropCaches);
      return true;
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError failure) {
      failure.printStackTrace();
      return false;
    }
  }

  /** The compiler lacks the classes that editing a document takes, so both references to the old one are dropped. */
  @SuppressWarnings("deprecation")
  private static void forgetText(AbstractFileViewProvider view) throws ReflectiveOperationException {
    view.getVirtualFile().putUserData(Key.findKeyByName("MOCK_DOC_KEY"), null);
    privateField(AbstractFileViewProvider.class, "myDocument").set(view, null);
    view.onContentReload();
  }

  private static Field privateField(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** Other services hold on to the factory, which has no way to update its index. So it gets that of a new one. */
  private void reindex() throws ReflectiveOperationException {
    var fresh = new KotlinStandaloneDeclarationProviderFactory(
        project, environment, files.values(), List.of(), List.of(), false, false, false, false);
    Field index = privateField(KotlinStandaloneDeclarationProviderFactory.class, "indexData");
    index.set(project.getService(KotlinDeclarationProviderFactory.class), index.get(fresh));
  }

  /** Java's syntax trees cache what their names resolve to, which may be Kotlin. */
  private void dropCaches() {
    UtilsKt.publishGlobalSourceModuleStateModificationEvent(project);
    PsiManager.getInstance(project).dropResolveCaches();
    ((PsiModificationTrackerImpl) PsiModificationTracker.getInstance(project)).incCounter();
  }

  void close() {
    Disposer.dispose(lifetime);
  }
}
