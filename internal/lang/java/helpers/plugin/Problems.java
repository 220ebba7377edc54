package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IResource;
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

  private Problems() {}

  static synchronized List<Problem> build() throws CoreException {
    // It is not cancelled with its request, since the next build would start from nothing.
    ResourcesPlugin.getWorkspace().build(IncrementalProjectBuilder.INCREMENTAL_BUILD, null);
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
        severity == IMarker.SEVERITY_ERROR && category == CategorizedProblem.CAT_BUILDPATH);
  }
}
