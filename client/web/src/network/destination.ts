import { ConnectionError, messageOf, UsageError } from '../errors.js';
import { printable, toBytes } from '../protobuf/bytes.js';
import type { Network } from './network.js';

const maxTokenBytes = 16 * 1024;

const isEncrypted = ({ protocol }: URL): boolean => ['wss:', 'tls:', 'quic:'].includes(protocol);

/** URL gives each address in one form. */
const isLoopback = ({ hostname }: URL): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/i.test(hostname);

/** Most systems also take these for the local machine. */
const mayBeLoopback = (url: URL): boolean =>
  isLoopback(url) || /^((.+\.)?localhost\.?|0\.0\.0\.0|\[::(ffff:0:0)?\])$/i.test(url.hostname);

const isExposed = (url: URL): boolean => !isEncrypted(url) && !isLoopback(url);

/** The URLs of one server that the network speaks, in the order to try them. */
export class Destination {
  readonly urls: readonly string[];
  readonly #parsed: readonly URL[];
  readonly #allowsInsecure: boolean;

  /** `list` has commas between its URLs. Throws UsageError. */
  constructor(
    list: string,
    readonly network: Network,
    allowsInsecure: boolean,
  ) {
    const { schemes } = network;
    this.urls = list
      .split(',')
      .map((url) => url.trim())
      .filter((url) => !schemes || schemes.some((scheme) => url.toLowerCase().startsWith(`${scheme}://`)));
    if (this.urls.length === 0)
      throw new UsageError(`"${list}" has no URL that starts with ${schemes?.join(':// or ')}://`);
    this.#parsed = this.urls.map((url) => {
      try {
        return new URL(url);
      } catch {
        throw new UsageError(`"${url}" is not a URL`);
      }
    });
    this.#allowsInsecure = allowsInsecure;
  }

  /** Throws UsageError unless the token may be sent here. */
  checkToken(token: string): void {
    if (toBytes(token).length > maxTokenBytes) throw new UsageError('a token may have at most 16 KiB');
    const exposed = this.#parsed.find(isExposed);
    if (!exposed || token === '' || this.#allowsInsecure) return;
    throw new UsageError(
      `${exposed.href} is not encrypted, so others could read the token: use wss://, or set allowInsecure`,
    );
  }

  /** The URLs that a room host has named. Throws ConnectionError if the client must not go there. */
  redirected(list: string): Destination {
    try {
      const other = new Destination(list, this.network, this.#allowsInsecure);
      for (const url of other.#parsed) {
        // Otherwise a host could make its clients speak to the programs on their own machines.
        if (mayBeLoopback(url) && !this.#parsed.some(mayBeLoopback))
          throw new Error(`the room's host is said to be at ${url.href}, on loopback`);
        if (isExposed(url) && !this.#parsed.some(isExposed) && !this.#allowsInsecure)
          throw new Error(`${url.href} is not encrypted, so this client does not follow its room there`);
      }
      return other;
    } catch (error) {
      throw new ConnectionError('ConnectFailed', printable(messageOf(error)));
    }
  }
}
