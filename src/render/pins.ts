import { describePin, type PinChange, pinId } from '../core/pins/pins.js';
import type { Pin } from '../core/types.js';

export function describePins(pins: Pin[]): string[] {
  return pins.length > 0 ? ['Pinned decisions:', ...pins.map(describePin)] : [];
}

export const listPins = (pins: Pin[]): string[] => (pins.length > 0 ? describePins(pins) : ['This room has no pins.']);

export function describePinChange({ added, removed }: PinChange): string[] {
  return [...(removed ? [`Unpinned: ${pinId(removed)}`] : []), ...(added ? [`Pinned: ${pinId(added)}`] : [])];
}
