import { execFileSync } from 'node:child_process';

/** Tests run the built program, so every run builds it first, and so does every rerun in watch mode. */
export function setup(project) {
  const build = () => void execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
  build();
  project.onTestsRerun(build);
}
