// What each author has done and not committed, and the commits that have not landed.

import { useState } from 'preact/hooks';
import { HUMAN } from '../../src/base/person.js';
import type { AuthorsWork, ReviewedTurn } from '../../src/core/views/review-types.js';
import { useKeptFocus } from '../data/focus.js';
import { useLoaded } from '../data/loaded.js';
import { type Branch, review, usePolled, type Whose } from '../data/review.js';
import { ago, counted, firstLine, matches, visible } from '../text/format.js';
import { ChangedFiles, Tally } from './changed-files.js';
import { Avatar, Blank, Failure, Filter, Icon, Paths } from './parts.js';
import { UndoDialog, type Undoing } from './undo-dialog.js';

const WORK_MS = 1000;
const COMMITS_MS = 5000;
const MOST_COMMITS = 10;

const keyOf = ({ agent, directory }: AuthorsWork): string => `${agent}\n${directory}`;
const folderOf = (directory: string): string => visible(directory.split(/[\\/]/).at(-1) ?? '');

function Turn({ whose, work, turn }: { whose: Whose; work: AuthorsWork; turn: ReviewedTurn }) {
  const { value, error } = useLoaded(() => review.turn(whose, turn), [work.version]);
  const counts = new Map(value?.map((file) => [file.path, file]));
  const files = work.files
    .filter(({ path }) => counts.has(path))
    .map((file) => ({ ...file, ...counts.get(file.path) }));
  return (
    <>
      <div class="turn-words">
        {turn.prompt && <p>Asked: {visible(turn.prompt)}</p>}
        {turn.lastWords && <q>{visible(turn.lastWords)}</q>}
        {turn.files.length > 0 && (
          <p>
            It changed <Paths paths={turn.files} />
          </p>
        )}
        {value && files.length === 0 && <p>Nothing of this turn is uncommitted.</p>}
      </div>
      <Failure error={error} />
      <ChangedFiles whose={whose} files={files} turn={turn} takesComments />
    </>
  );
}

function Author({ room, work, onUndo }: { room: number; work: AuthorsWork; onUndo(undoing: Undoing): void }) {
  const { agent, directory, files, turns, version } = work;
  const whose = { room, directory, agent };
  const [chosen, choose] = useState('');
  const [filter, setFilter] = useState('');
  const turn = turns.find(({ endedAt }) => String(endedAt) === chosen);
  const name = visible(agent);
  return (
    <section class="author" aria-label={`Work of ${name}`}>
      <div class="author-head">
        <Avatar name={agent} />
        <div class="author-name">
          <h2>{name}</h2>
          <p class="facts" title={visible(directory)}>
            {files.length > 0 ? counted(files.length, 'file') : 'Nothing uncommitted'} in {folderOf(directory)}{' '}
            {files.length > 0 && <Tally files={files} />}
          </p>
        </div>
        {turns.length > 0 && (
          <select
            class="field"
            aria-label={`Turn of ${name}`}
            value={turn ? chosen : ''}
            onChange={({ currentTarget }) => choose(currentTarget.value)}
          >
            <option value="">All work ({counted(turns.length, 'finished turn')})</option>
            {turns.map(({ endedAt, outcome, prompt }) => (
              <option key={endedAt} value={endedAt}>
                Turn {outcome} {ago(endedAt)}
                {prompt && `: ${visible(firstLine(prompt))}`}
              </option>
            ))}
          </select>
        )}
        {files.length > 0 && !turn && (
          <button
            type="button"
            class="button"
            aria-label={`Undo all of ${name}'s work`}
            aria-haspopup="dialog"
            onClick={() => onUndo({ whose, files, path: undefined, version })}
          >
            Undo all
          </button>
        )}
      </div>
      {!turn && (files.length > 10 || filter) && (
        <Filter label={`Filter ${name}'s files`} value={filter} onChange={setFilter} />
      )}
      {turn ? (
        <Turn key={chosen} whose={whose} work={work} turn={turn} />
      ) : (
        <ChangedFiles
          whose={whose}
          files={files.filter(({ path }) => matches(filter, path))}
          takesComments={agent !== HUMAN}
          onUndo={(file) => onUndo({ whose, files: [file], path: file.path, version: file.version })}
        />
      )}
    </section>
  );
}

function Unlanded({ branches }: { branches: Branch[] }) {
  return (
    <section class="unlanded-branches" aria-label="Commits that have not landed">
      <h2 class="label">Not landed</h2>
      {branches.map(({ branch, directory, onto, commits, conflicts }) => (
        <div key={directory} class="branch-commits">
          <p title={visible(directory)}>
            <Icon name="branch" /> <strong>{visible(branch)}</strong>
          </p>
          <p class="facts">
            {counted(commits.length, 'commit')} not on {visible(onto)}.{conflicts?.length === 0 && ' Merges cleanly.'}
          </p>
          {conflicts && conflicts.length > 0 && (
            <p class="cause">
              Would conflict in <Paths paths={conflicts} />
            </p>
          )}
          <ul>
            {commits.slice(0, MOST_COMMITS).map(({ id, subject }) => (
              <li key={id}>
                <code>{id.slice(0, 7)}</code> {visible(subject)}
              </li>
            ))}
            {commits.length > MOST_COMMITS && <li>and {commits.length - MOST_COMMITS} more</li>}
          </ul>
        </div>
      ))}
    </section>
  );
}

export function Changes({ room }: { room: number }) {
  const section = useKeptFocus<HTMLElement>();
  const { value, error, again } = usePolled(() => review.all(room), WORK_MS);
  const unlanded = usePolled(() => review.unlanded(room), COMMITS_MS);
  const [chosen, choose] = useState('');
  const [undoing, setUndoing] = useState<Undoing | undefined>(undefined);
  const { authors = [], elsewhere = [] } = value ?? {};
  const only = authors.find((work) => keyOf(work) === chosen);
  return (
    <section class="review" aria-label="Changes" tabIndex={-1} ref={section}>
      <div class="review-side">
        {authors.length > 0 && (
          <nav aria-label="Authors">
            <h2 class="label">Uncommitted</h2>
            <button type="button" aria-pressed={!only} onClick={() => choose('')}>
              <span>Everyone</span> <Tally files={authors.flatMap(({ files }) => files)} />
            </button>
            {authors.map((work) => (
              <button
                key={keyOf(work)}
                type="button"
                aria-pressed={work === only}
                title={visible(work.directory)}
                onClick={() => choose(keyOf(work))}
              >
                <Avatar name={work.agent} />
                <span>{visible(work.agent)}</span> <Tally files={work.files} />
              </button>
            ))}
          </nav>
        )}
        <Failure error={unlanded.error} />
        {unlanded.value && unlanded.value.length > 0 && <Unlanded branches={unlanded.value} />}
      </div>
      <div class="review-main">
        <Failure error={error} />
        {value && authors.length + elsewhere.length === 0 && (
          <Blank title="No uncommitted work">
            <p>What agents with hooks change in a git checkout appears here, by author.</p>
          </Blank>
        )}
        {(only ? [only] : authors).map((work) => (
          <Author key={keyOf(work)} room={room} work={work} onUndo={setUndoing} />
        ))}
        {elsewhere.map(({ agent, checkout, paths }) => (
          <section key={`${agent} ${checkout}`} class="author" aria-label={`Work of ${agent} elsewhere`}>
            <h2>{visible(agent)}</h2>
            <p>
              In <code>{visible(checkout)}</code>. To read or undo this work, run <code>serve</code> there.
            </p>
            <Paths paths={paths} most={20} />
          </section>
        ))}
      </div>
      {undoing && (
        <UndoDialog
          {...undoing}
          onClose={() => {
            setUndoing(undefined);
            again();
          }}
        />
      )}
    </section>
  );
}
