// C# tries each `using` for every name, and most tries fail. These tests rule them out with one dependency for a name.
import { globalKey, joinNamespace } from '../../facts/globals.ts';
import { folderNamespace } from '../../languages/templates/razor.ts';
import type { Project } from '../project.ts';

/** The namespace around those of all folders. */
const ALL_COMPONENTS = folderNamespace('').split('.')[0]!;

/** Whether a namespace may have a type or a namespace of one name in it. */
export type NamespaceTest = (path: string) => boolean;

/** The test for a name that no namespace has. */
export const nowhere: NamespaceTest = () => false;

function newNamespaceTest(project: Project, _: unknown, name: string): NamespaceTest {
  // What follows needs no other dependency, since `changedKeys` changes this key along with the others of the name.
  if (!project.hasGlobal(globalKey.anywhere('csharp', name))) return nowhere;
  const index = project.globalIndex;
  const hasComponents = index.has(globalKey.namespace('csharp', ALL_COMPONENTS));
  const isFolder = hasComponents && index.has(globalKey.namespace('csharp', folderNamespace(name)));
  const known = new Map<string, boolean>();
  return (path) => {
    let holds = known.get(path);
    if (holds === undefined) {
      holds =
        isFolder ||
        index.has(globalKey.name('csharp', path, name)) ||
        index.has(globalKey.namespace('csharp', joinNamespace(path, name))) ||
        (hasComponents && index.has(globalKey.name('csharp', folderNamespace(path), name)));
      known.set(path, holds);
    }
    return holds;
  };
}

export function namespaceTestOf(project: Project, name: string): NamespaceTest {
  return project.tracker.memoizeCall(newNamespaceTest, project, project.tracker.shared, name, '')!;
}
