import { defineConfig } from 'vitest/config';

/** Tests talk only to servers that they start. Nothing may fall back on a real account or the metadata service. */
const env = {
  AWS_ACCESS_KEY_ID: 'varforge-test',
  AWS_SECRET_ACCESS_KEY: 'varforge-test-secret',
  AWS_SESSION_TOKEN: '',
  AWS_PROFILE: '',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  MINIO_UPDATE: 'off',
};

const patient = { env, testTimeout: 60_000, hookTimeout: 120_000 };
const bundled = { ...patient, globalSetup: 'test/support/build.ts' };

/** These replace a module, so they cannot share what other files have loaded. */
const MOCKING = ['test/unit/crashes.test.ts', 'test/unit/properties/secrets.test.ts'];

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...patient,
          name: 'unit',
          // Loading the engine anew for each file would take longer than the tests do.
          isolate: false,
          unstubEnvs: true,
          include: ['test/**/*.test.ts'],
          exclude: ['test/integration/**', 'test/services/**', ...MOCKING],
        },
      },
      { test: { ...patient, name: 'mocking', include: MOCKING } },
      { test: { ...bundled, name: 'integration', include: ['test/integration/**/*.test.ts'] } },
      // These are slow, or need MinIO, moto and ansible-core on PATH, which .ci/run installs.
      { test: { ...bundled, name: 'services', include: ['test/services/**/*.test.ts'] } },
    ],
  },
});
