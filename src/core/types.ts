export type { Agent } from '../store/agents.js';
export { MESSAGE_TYPES, type Message, type MessageType } from '../store/history/message.js';
export type { Pin } from '../store/pins.js';
export type { ChatRoom } from '../store/rooms.js';
export type { Task, TaskEvent } from '../store/tasks.js';
