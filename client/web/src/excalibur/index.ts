export { Replicated, type Mirrored, type MirroredType } from './components.js';
export { SceneAdapter, type SceneAdapterOptions } from './scene_adapter.js';
