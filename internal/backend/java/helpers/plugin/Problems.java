package sextant.plugin;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.core.resources.IBuildConfiguration;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IResourceChangeEvent;
import org.eclipse.core.resources.IResourceChangeListener;
import org.eclipse.core.resources.IResourceDelta;
import org.eclipse.core.resources.IWorkspace;
import org.eclipse.core.resources.IncrementalProjectBuilder;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.jdt.core.IJavaModelMarker;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.compiler.CategorizedProblem;

/** Compiles what changed, and reports the problems of every project. */
final class Problems {
  /** A problem with no file is its project's. */
  record Problem(
      String project,
      String file,
      int offset,
      int severity,
      String message,
      int id,
      boolean unresolved,
      boolean stopsBuild) {}

  static final AtomicBoolean SOURCE_REMOVED = new AtomicBoolean();

  private Problems() {}

  static synchronized List<Problem> build() throws CoreException {
    compile(null);
    List<Problem> problems = new ArrayList<>();
    for (IJavaProject project : Projects.all()) {
      for (IMarker marker :
          project.getProject().findMarkers(IMarker.PROBLEM, true, IResource.DEPTH_INFINITE)) {
        if (marker.getType().startsWith("org.eclipse.jdt.core.")) {
          problems.add(problem(project, marker));
        }
      }
    }
    return problems;
  }

  /**
   * Builds the named projects and those that they need, or with null all. It is not cancelled with
   * its request, since the next build would start from nothing.
   */
  static synchronized boolean compile(List<String> names) throws CoreException {
    IWorkspace workspace = ResourcesPlugin.getWorkspace();
    Set<String> replaced = new HashSet<>();
    IResourceChangeListener listener = event -> findReplacedClasses(event.getDelta(), replaced);
    if (names == null ? SOURCE_REMOVED.getAndSet(false) : SOURCE_REMOVED.get()) {
      workspace.addResourceChangeListener(listener, IResourceChangeEvent.POST_BUILD);
    }
    try {
      build(workspace, names);
    } finally {
      workspace.removeResourceChangeListener(listener);
    }
    // When a class moves to another file and changes too, the builder does not tell other projects.
    for (IJavaProject project : replaced.isEmpty() ? new IJavaProject[0] : Projects.all()) {
      if (!Collections.disjoint(List.of(project.getRequiredProjectNames()), replaced)) {
        project.getProject().build(IncrementalProjectBuilder.CLEAN_BUILD, null);
      }
    }
    if (!replaced.isEmpty()) {
      build(workspace, names);
    }
    return true;
  }

  private static void build(IWorkspace workspace, List<String> names) throws CoreException {
    if (names == null) {
      workspace.build(IncrementalProjectBuilder.INCREMENTAL_BUILD, null);
      return;
    }
    IBuildConfiguration[] wanted = new IBuildConfiguration[names.size()];
    for (int i = 0; i < wanted.length; i++) {
      wanted[i] = Projects.root().getProject(names.get(i)).getActiveBuildConfig();
    }
    workspace.build(wanted, IncrementalProjectBuilder.INCREMENTAL_BUILD, true, null);
  }

  /** Adds the projects in which a class file was deleted and written again. */
  private static void findReplacedClasses(IResourceDelta delta, Set<String> projects) {
    if ((delta.getFlags() & IResourceDelta.REPLACED) != 0 && "class".equals(delta.getResource().getFileExtension())) {
      projects.add(delta.getResource().getProject().getName());
    }
    for (IResourceDelta child : delta.getAffectedChildren()) {
      findReplacedClasses(child, projects);
    }
  }

  private static Problem problem(IJavaProject project, IMarker marker) {
    IResource resource = marker.getResource();
    int severity = marker.getAttribute(IMarker.SEVERITY, IMarker.SEVERITY_ERROR);
    int category = marker.getAttribute(IJavaModelMarker.CATEGORY_ID, 0);
    String message = marker.getAttribute(IMarker.MESSAGE, "");
    return new Problem(
        project.getElementName(),
        resource.getType() == IResource.FILE ? resource.getFullPath().toString() : null,
        marker.getAttribute(IMarker.CHAR_START, 0),
        IMarker.SEVERITY_ERROR - severity,
        message,
        marker.getAttribute(IJavaModelMarker.ID, 0),
        message.contains("cannot be resolved"),
        // The marker of a build that missed a source file is its project's, and has no category.
        severity == IMarker.SEVERITY_ERROR
            && (category == CategorizedProblem.CAT_BUILDPATH || resource.getType() == IResource.PROJECT));
  }
}
