package sextant.plugin;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.core.resources.ICommand;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IProjectDescription;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspace;
import org.eclipse.core.resources.IWorkspaceRoot;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;
import org.eclipse.jdt.core.IClasspathAttribute;
import org.eclipse.jdt.core.IClasspathEntry;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.internal.core.JavaModelManager;
import org.eclipse.jdt.internal.core.search.indexing.IndexManager;

/** Keeps the Eclipse workspace equal to the copy of the sources that Sextant writes into it. */
final class Projects {
  private static final String PREFIX = "unit-";

  record Project(
      String name,
      int folders,
      List<Entry> classpath,
      String level,
      Map<String, String> options,
      boolean compiled) {}

  /** Another project by name, or a library by its absolute path. */
  record Entry(String project, String library, String sources, Map<String, String> attributes) {}

  private Projects() {}

  static IWorkspaceRoot root() {
    return ResourcesPlugin.getWorkspace().getRoot();
  }

  static IJavaProject[] all() {
    return Arrays.stream(root().getProjects())
        .filter(project -> project.getName().startsWith(PREFIX) && project.isOpen())
        .map(JavaCore::create)
        .toArray(IJavaProject[]::new);
  }

  static IFile file(String path) {
    return root().getFile(IPath.fromPortableString(path));
  }

  /**
   * Makes the workspace hold these projects and no others, with the changes to the files. The irregular files are
   * those that may declare a type which is not named after them.
   */
  static boolean configure(List<Project> projects, List<String> files, List<String> irregular) throws CoreException {
    Indexer.install(Set.copyOf(irregular));
    JavaCore.run(
        monitor -> {
          for (IJavaProject existing : all()) {
            if (projects.stream().noneMatch(p -> p.name().equals(existing.getElementName()))) {
              existing.getProject().delete(true, true, null);
            }
          }
          for (Project project : projects) {
            create(project);
          }
          refresh(files);
          for (Project project : projects) {
            setClasspath(project);
          }
        },
        null);
    JavaCore.create(root()).refreshExternalArchives(null, null);
    Libraries.forget();
    Trees.forget();
    return true;
  }

  private static void create(Project wanted) throws CoreException {
    IProject project = root().getProject(wanted.name());
    if (!project.exists()) {
      project.create(null);
      project.open(null);
      project.setDefaultCharset("UTF-8", null);
      IProjectDescription description = project.getDescription();
      description.setNatureIds(new String[] {JavaCore.NATURE_ID});
      project.setDescription(description, null);
      if (!wanted.compiled()) {
        description = project.getDescription();
        description.setBuildSpec(new ICommand[0]);
        project.setDescription(description, null);
      }
    }
    project.refreshLocal(IResource.DEPTH_INFINITE, null);
    for (int i = 0; i < wanted.folders(); i++) {
      if (!project.getFolder("src" + i).exists()) {
        project.getFolder("src" + i).create(true, true, null);
      }
    }
  }

  private static void setClasspath(Project wanted) throws CoreException {
    IJavaProject project = JavaCore.create(root().getProject(wanted.name()));
    List<IClasspathEntry> entries = new ArrayList<>();
    for (int i = 0; i < wanted.folders(); i++) {
      entries.add(JavaCore.newSourceEntry(project.getPath().append("src" + i)));
    }
    wanted.classpath().stream().map(Projects::entry).forEach(entries::add);
    Map<String, String> options = new HashMap<>();
    JavaCore.setComplianceOptions(wanted.level(), options);
    options.putAll(wanted.options());
    if (!wanted.level().equals(JavaCore.latestSupportedJavaVersion())) {
      // The compiler knows the preview features of its newest level only.
      options.put(JavaCore.COMPILER_PB_ENABLE_PREVIEW_FEATURES, JavaCore.DISABLED);
    }
    if (!options.equals(project.getOptions(false))) {
      project.setOptions(options);
    }
    project.setRawClasspath(
        entries.toArray(IClasspathEntry[]::new), project.getPath().append("bin"), null);
  }

  private static IClasspathEntry entry(Entry entry) {
    IClasspathAttribute[] attributes =
        entry.attributes().entrySet().stream()
            .map(a -> JavaCore.newClasspathAttribute(a.getKey(), a.getValue()))
            .toArray(IClasspathAttribute[]::new);
    if (entry.project() != null) {
      return JavaCore.newProjectEntry(
          IPath.ROOT.append(entry.project()), null, false, attributes, false);
    }
    IPath sources = entry.sources() == null ? null : IPath.fromOSString(entry.sources());
    return JavaCore.newLibraryEntry(
        IPath.fromOSString(entry.library()), sources, null, null, attributes, false);
  }

  /** Refreshes files that were written or removed, whatever their time stamps say. */
  static boolean refresh(List<String> files) throws CoreException {
    ResourcesPlugin.getWorkspace()
        .run(
            monitor -> {
              for (String path : files) {
                IFile file = file(path);
                if (!file.getProject().exists()) {
                  continue;
                }
                // Its folders may have come or gone with it.
                IResource changed = file;
                while (changed.getParent().getType() == IResource.FOLDER
                    && !(changed.getParent().exists()
                        && changed.getParent().getLocation().toFile().exists())) {
                  changed = changed.getParent();
                }
                changed.refreshLocal(IResource.DEPTH_INFINITE, null);
                if (file.exists()) {
                  file.touch(null);
                } else {
                  Problems.SOURCE_REMOVED.set(true);
                }
              }
            },
            root(),
            IWorkspace.AVOID_UPDATE,
            null);
    Trees.forget();
    return true;
  }

  /** Saves the indexes, and returns the index file of each library that has one. */
  static Map<String, String> indexes(List<String> libraries) {
    IndexManager manager = JavaModelManager.getIndexManager();
    manager.waitForIndex(false, null);
    Indexer.stopPostponing();
    if (!libraries.isEmpty()) {
      manager.saveIndexes();
    }
    Map<String, String> files = new HashMap<>();
    for (String library : libraries) {
      File index = manager.computeIndexLocation(IPath.fromOSString(library)).getIndexFile();
      if (index != null && index.isFile()) {
        files.put(library, index.getPath());
      }
    }
    return files;
  }
}
