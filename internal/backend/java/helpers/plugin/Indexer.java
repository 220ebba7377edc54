package sextant.plugin;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.runtime.IPath;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.search.SearchDocument;
import org.eclipse.jdt.core.search.SearchParticipant;
import org.eclipse.jdt.internal.compiler.SourceElementParser;
import org.eclipse.jdt.internal.core.JavaModelManager;
import org.eclipse.jdt.internal.core.index.Index;
import org.eclipse.jdt.internal.core.search.indexing.IndexManager;

/**
 * Indexes sources by their syntax alone. Eclipse's indexer also compiles each file that has a lambda
 * or a method reference, which takes most of a large project's start. We find those in syntax trees.
 *
 * <p>The compiler needs the index only for a type that is not named after its file. So at the start the other sources
 * are put off, until an operation searches the index.
 */
final class Indexer extends IndexManager {
  /** Maps each source that was put off to its project. Its lock guards urgent too. */
  private final Map<IFile, IPath> postponed = new LinkedHashMap<>();

  /** The sources that are not put off, or null once none is. */
  private Set<String> urgent;

  /** Takes the place of Eclipse's indexer. That must come before the first project is made. */
  static void install(Set<String> urgent) {
    JavaModelManager model = JavaModelManager.getJavaModelManager();
    if (model.indexManager instanceof Indexer) {
      return;
    }
    Indexer indexer = new Indexer();
    indexer.urgent = urgent;
    model.indexManager.shutdown();
    model.indexManager = indexer;
    indexer.reset();
  }

  /** Has the sources that change from now on indexed at once. */
  static void stopPostponing() {
    if (JavaModelManager.getIndexManager() instanceof Indexer indexer) {
      synchronized (indexer.postponed) {
        indexer.urgent = null;
      }
    }
  }

  /** Returns when the sources that were put off are in the index. */
  static synchronized void catchUp() {
    stopPostponing();
    if (!(JavaModelManager.getIndexManager() instanceof Indexer indexer) || indexer.postponed.isEmpty()) {
      return;
    }
    Map<IPath, SourceElementParser> parsers = new LinkedHashMap<>();
    indexer.postponed.forEach(
        (file, project) -> {
          if (file.exists()) {
            SourceElementParser parser =
                parsers.computeIfAbsent(project, absent -> indexer.getSourceElementParser(JavaCore.create(file.getProject()), null));
            indexer.addSource(file, project, parser);
          }
        });
    indexer.postponed.clear();
    indexer.waitForIndex(false, null);
  }

  @Override
  public void addSource(IFile file, IPath project, SourceElementParser parser) {
    synchronized (postponed) {
      if (urgent != null && !urgent.contains(file.getFullPath().toString())) {
        postponed.put(file, project);
        return;
      }
    }
    super.addSource(file, project, parser);
  }

  @Override
  public void indexResolvedDocument(SearchDocument document, SearchParticipant participant, Index index, IPath location) {}
}
