service: varforge

# Change these for one stage under its own key, or for one deploy with --param. See docs/deploy.md.
params:
  default:
    allowReveal: "false"
    allowRunReveal: "false"
    factTtlSeconds: "604800"
    logRetentionDays: 30
    memoryMegabytes: 3008
    refresh: "[]"
    refreshSchedule: rate(1 hour)
    refreshSilenceHours: 25

custom:
  vaultPath: /${self:service}/${sls:stage}/vault

provider:
  name: aws
  runtime: nodejs24.x
  architecture: arm64
  region: ${opt:region, env:AWS_REGION, env:AWS_DEFAULT_REGION, 'us-east-1'}
  memorySize: ${param:memoryMegabytes}
  versionFunctions: false
  logRetentionInDays: ${param:logRetentionDays}
  logs:
    httpApi: true
  environment:
    POWERTOOLS_SERVICE_NAME: ${self:service}-${sls:stage}
    VARFORGE_BUCKET: { Ref: Bucket }
    VARFORGE_FACT_TABLE: { Ref: FactTable }
    VARFORGE_FACT_TTL: ${param:factTtlSeconds}
    VARFORGE_VAULT_PATH: ${self:custom.vaultPath}

package:
  individually: true
  excludeDevDependencies: false
  patterns: ["!**", dist/THIRD-PARTY-NOTICES.txt]

functions:
  compile:
    description: Answers direct invocations, from varforge --remote and Step Functions
    handler: dist/functions/compile.handler
    package:
      patterns: [dist/functions/compile.mjs, dist/functions/compile/*]
    role: CompileRole
    timeout: 300
    environment: &answering
      VARFORGE_ALLOW_REVEAL: ${param:allowReveal}
      VARFORGE_REFRESH_FUNCTION: { Ref: RefreshLambdaFunction }

  review:
    description: Answers the direct invocations of pull requests' jobs. It changes nothing and has no vault passwords
    handler: dist/functions/compile.handler
    package:
      patterns: [dist/functions/compile.mjs, dist/functions/compile/*]
    role: ReviewRole
    timeout: 300
    environment:
      VARFORGE_READ_ONLY: "true"
      VARFORGE_VAULT_PATH: ""

  http:
    description: Answers the HTTP API
    handler: dist/functions/http.handler
    package:
      patterns: [dist/functions/http.mjs, dist/functions/http/*]
    role: HttpRole
    # API Gateway gives up after 30 seconds.
    timeout: 29
    environment: &running
      <<: *answering
      VARFORGE_ALLOW_RUN_REVEAL: ${param:allowRunReveal}
      VARFORGE_RUN_TABLE: { Ref: RunTable }
    # There is no catch-all route: IAM grants each of these on its own.
    events:
      - httpApi: { method: POST, path: /v1/inventory, authorizer: &iam { type: aws_iam } }
      - httpApi: { method: POST, path: /v1/vars, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/render, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/plan, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/plan.saveFacts, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/explain, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/check, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/diff, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/run.start, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/run.start.saveFacts, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/run.next, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/run.get, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/run.file, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/facts.set, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/facts.get, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/facts.delete, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/facts.list, authorizer: *iam }
      - httpApi: { method: POST, path: /v1/facts.refresh, authorizer: *iam }

  # IAM cannot tell one direct invocation from another, so runs have a function that readers are not granted.
  run:
    description: Answers direct invocations from orchestrators, runs included
    handler: dist/functions/compile.handler
    package:
      patterns: [dist/functions/compile.mjs, dist/functions/compile/*]
    role: RunRole
    timeout: 300
    environment: *running

  refresh:
    description: Brings facts from the drop folder, EC2 and SSM into the table
    handler: dist/functions/refresh.handler
    package:
      patterns: [dist/functions/refresh.mjs, dist/functions/refresh/*]
    role: RefreshRole
    timeout: 900
    environment:
      VARFORGE_REFRESH: ${param:refresh}
    maximumRetryAttempts: 1
    maximumEventAge: 3600
    destinations:
      onFailure:
        type: sqs
        arn: { Fn::GetAtt: [FailedRefreshes, Arn] }
    events:
      - schedule:
          method: scheduler
          rate: ["${param:refreshSchedule}"]
          roleArn: { Fn::GetAtt: [ScheduleRole, Arn] }

resources:
  - ${file(infra/resources/storage.yml)}
  - ${file(infra/resources/roles.yml)}
  - ${file(infra/resources/callers.yml)}
  - ${file(infra/resources/review.yml)}
  - ${file(infra/resources/runs.yml)}
  - ${file(infra/resources/alarms.yml)}
