import { readFileSync } from 'node:fs';
import { VarforgeError } from '../../diagnostics/errors.js';
import type { Environment } from '../environment.js';

/** The comments of one pull request or merge request, as its service's API has them. */
export interface Thread {
  readonly headers: Readonly<Record<string, string>>;
  /** Lists the comments, and takes a new one. */
  readonly url: string;
  /** Says whose token it is. */
  readonly userUrl: string;
  readonly editMethod: string;
  editUrl(id: number): string;
}

function githubThread(environment: Environment, token: string): Thread | undefined {
  const { GITHUB_API_URL: api, GITHUB_REPOSITORY: repository, GITHUB_EVENT_PATH: event } = environment;
  const number = api && event && JSON.parse(readFileSync(event, 'utf8')).pull_request?.number;
  if (!number) return undefined;
  return {
    headers: { authorization: `Bearer ${token}`, accept: 'application/vnd.github+json' },
    url: `${api}/repos/${repository}/issues/${number}/comments`,
    userUrl: `${api}/user`,
    editMethod: 'PATCH',
    editUrl: (id) => `${api}/repos/${repository}/issues/comments/${id}`,
  };
}

function gitlabThread(environment: Environment, token: string): Thread | undefined {
  // In a fork's pipeline, CI_PROJECT_ID is the fork.
  const { CI_API_V4_URL: api, CI_MERGE_REQUEST_PROJECT_ID: project, CI_MERGE_REQUEST_IID: number } = environment;
  if (!api || !project || !number) return undefined;
  const url = `${api}/projects/${project}/merge_requests/${number}/notes`;
  return {
    headers: { authorization: `Bearer ${token}` },
    url,
    userUrl: `${api}/user`,
    editMethod: 'PUT',
    editUrl: (id) => `${url}/${id}`,
  };
}

/** The thread that the present CI job belongs to. */
export function threadOfJob(environment: Environment): Thread {
  const token = environment.COMMENT_TOKEN;
  if (!token) throw new VarforgeError('bad-request', 'COMMENT_TOKEN must hold a token that may write comments');
  const thread = githubThread(environment, token) ?? gitlabThread(environment, token);
  if (thread) return thread;
  throw new VarforgeError('bad-request', 'this is not the job of a GitHub pull request or a GitLab merge request');
}
