import { type Ranges, unite, without } from '../../base/ranges.js';
import { setSeen } from '../../store/mail.js';
import { getMember, type Member, updateMember } from '../../store/members.js';
import { setNoteSeen } from '../../store/notes.js';
import type { Transactions, Tx } from '../../store/store.js';
import { seenBy } from '../messages/chatter.js';

export interface Delivery {
  mail: number[];
  notes: number[];
  chatter: number[];
  pruned: number;
  /** Numbers that hold no unseen chatter once this is recorded. */
  covered: Ranges;
  /** The room's oldest kept message. */
  firstId: number;
  passed: Pick<Member, 'passedId' | 'passedChatter'> | undefined;
  /** The member's progress once this is recorded, and the mail of which only a part is given. */
  parts: string | null;
  unfinished: number[];
}

/** With this another process can confirm a handover. */
export interface Receipt {
  member: Member;
  delivery: Delivery;
}

/** The last step of a delivery. If the store fails now, the lease runs out and the messages come again. */
export class Handover {
  readonly #store: Transactions;
  readonly #member: Member;
  readonly #delivery: Delivery;

  constructor(store: Transactions, member: Member, delivery: Delivery) {
    this.#store = store;
    this.#member = member;
    this.#delivery = delivery;
  }

  get receipt(): Receipt {
    return { member: this.#member, delivery: this.#delivery };
  }

  /** The agent has the messages: they are seen. */
  confirm(): Promise<void> {
    const { mail, notes, chatter, pruned, covered, firstId, passed, parts } = this.#delivery;
    return this.#change(async (tx, member) => {
      if (member.lease !== this.#member.lease) return;
      // An earlier part has been taken back since, so this one would leave a gap.
      if (member.parts !== this.#member.parts) return updateMember(tx, member, { lease: null });
      for (const id of mail) await setSeen(tx, member.room, id, member.agent, tx.now);
      for (const key of notes) await setNoteSeen(tx, key, tx.now);
      // For an agent that never catches up, the ranges among pruned messages would pile up.
      const seen = JSON.stringify(
        unite(seenBy(member), covered).filter(([first, last]) => first === 0 || last >= firstId),
      );
      await updateMember(tx, member, {
        ...passed,
        lease: null,
        parts,
        seen,
        chatterDone: member.chatterDone + chatter.length + pruned,
      });
    });
  }

  /** They were not handed over, and stay unseen. */
  abandon(): Promise<void> {
    return this.#change(async (tx, member) => {
      if (member.lease === this.#member.lease) await updateMember(tx, member, { lease: null });
    });
  }

  /** After `confirm`: the client turns out to have thrown the result away. */
  revoke(): Promise<void> {
    const { mail, unfinished, notes, chatter, pruned } = this.#delivery;
    return this.#change(async (tx, member) => {
      for (const id of [...mail, ...unfinished]) await setSeen(tx, member.room, id, member.agent, null);
      for (const key of notes) await setNoteSeen(tx, key, null);
      // Marking #1 as unseen makes the next delivery look at the pruned range, and so report its count again.
      const seen = JSON.stringify([...chatter, ...(pruned > 0 ? [1] : [])].reduce(without, seenBy(member)));
      await updateMember(tx, member, {
        seen,
        parts: this.#member.parts,
        passedId: 0,
        passedChatter: 0,
        chatterDone: member.chatterDone - chatter.length - pruned,
      });
      tx.changed(member.room);
    });
  }

  async #change(work: (tx: Tx, member: Member) => Promise<void>): Promise<void> {
    const write = (): Promise<void> =>
      this.#store.write(
        async (tx) => {
          const member = await getMember(tx, this.#member.room, this.#member.agent);
          if (member?.session === this.#member.session) await work(tx, member);
        },
        [this.#member.room],
      );
    // Each try waits for the store as long as any call does, so three cover the lease.
    await write()
      .catch(write)
      .catch(write)
      .catch(() => {});
  }
}
