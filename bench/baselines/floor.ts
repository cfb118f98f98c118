// A server whose tool does nothing: what the SDK and the pipe cost by themselves.
import { serve } from './serve.js';

serve(() => 'Message sent: #1');
