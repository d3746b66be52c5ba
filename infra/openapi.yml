openapi: 3.1.0
info:
  title: Varforge
  version: "1"
  description: Generated from the request schema by `npm run openapi`.
security:
  - sigv4: []
paths:
  /v1/inventory:
    post:
      operationId: inventory
      summary: The hosts that match, and the groups
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
              properties:
                op:
                  type: string
                  const: inventory
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  description: The playbook, relative to the project.
                  type: string
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - hosts
                    properties:
                      hosts: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/vars:
    post:
      operationId: vars
      summary: Each host's variables, fully templated
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
              properties:
                op:
                  type: string
                  const: vars
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  description: The playbook, relative to the project.
                  type: string
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                shard:
                  description: Answer only this part of the hosts. The shards together equal the whole.
                  type: object
                  properties:
                    index:
                      type: integer
                      minimum: 0
                      maximum: 9007199254740991
                    count:
                      type: integer
                      exclusiveMinimum: 0
                      maximum: 9007199254740991
                  required:
                    - index
                    - count
                  additionalProperties: false
                names:
                  description: Only these variables. Facts and magic variables appear only when named.
                  type: array
                  items:
                    type: string
                delegateTo:
                  description: A template. Adds each host's entry of `ansible_delegated_vars`.
                  type: string
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - hosts
                    properties:
                      hosts: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/render:
    post:
      operationId: render
      summary: The value of each template for each host
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - templates
              properties:
                op:
                  type: string
                  const: render
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  description: The playbook, relative to the project.
                  type: string
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                shard:
                  description: Answer only this part of the hosts. The shards together equal the whole.
                  type: object
                  properties:
                    index:
                      type: integer
                      minimum: 0
                      maximum: 9007199254740991
                    count:
                      type: integer
                      exclusiveMinimum: 0
                      maximum: 9007199254740991
                  required:
                    - index
                    - count
                  additionalProperties: false
                templates:
                  type: array
                  items:
                    type: string
                  description: Each is read as a YAML value would be.
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - hosts
                    properties:
                      hosts: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/plan:
    post:
      operationId: plan
      summary: A payload for each host, task and loop item, in execution order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - playbook
              properties:
                op:
                  type: string
                  const: plan
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  type: string
                  description: The playbook, relative to the project.
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                tags:
                  description: As `--tags`.
                  type: array
                  items:
                    type: string
                skipTags:
                  description: As `--skip-tags`.
                  type: array
                  items:
                    type: string
                results:
                  description: Module results. The first entry whose fields match a payload is used.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                      host:
                        type: string
                      source:
                        type: string
                      action:
                        type: string
                      register:
                        type: string
                      result:
                        type: object
                        propertyNames:
                          type: string
                        additionalProperties: {}
                    required:
                      - result
                    additionalProperties: false
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - payloads
                    properties:
                      payloads: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/plan.saveFacts:
    post:
      operationId: plan.saveFacts
      summary: As plan, and writes the facts that it set to the cache
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - playbook
              properties:
                op:
                  type: string
                  const: plan
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  type: string
                  description: The playbook, relative to the project.
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                tags:
                  description: As `--tags`.
                  type: array
                  items:
                    type: string
                skipTags:
                  description: As `--skip-tags`.
                  type: array
                  items:
                    type: string
                results:
                  description: Module results. The first entry whose fields match a payload is used.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                      host:
                        type: string
                      source:
                        type: string
                      action:
                        type: string
                      register:
                        type: string
                      result:
                        type: object
                        propertyNames:
                          type: string
                        additionalProperties: {}
                    required:
                      - result
                    additionalProperties: false
                saveFacts:
                  description: Once the plan is complete, write the facts that it set to the cache.
                  type: boolean
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - payloads
                    properties:
                      payloads: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/explain:
    post:
      operationId: explain
      summary: Where a variable's value comes from
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - name
              properties:
                op:
                  type: string
                  const: explain
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  description: The playbook, relative to the project.
                  type: string
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                tags:
                  description: As `--tags`.
                  type: array
                  items:
                    type: string
                skipTags:
                  description: As `--skip-tags`.
                  type: array
                  items:
                    type: string
                results:
                  description: Module results. The first entry whose fields match a payload is used.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                      host:
                        type: string
                      source:
                        type: string
                      action:
                        type: string
                      register:
                        type: string
                      result:
                        type: object
                        propertyNames:
                          type: string
                        additionalProperties: {}
                    required:
                      - result
                    additionalProperties: false
                name:
                  type: string
                  description: The variable.
                task:
                  description: A task as `path:line`. Explains the variable as that task sees it.
                  type: string
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - hosts
                    properties:
                      hosts: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/check:
    post:
      operationId: check
      summary: What would fail, without running anything
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
              properties:
                op:
                  type: string
                  const: check
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  description: The playbook, relative to the project.
                  type: string
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                tags:
                  description: As `--tags`.
                  type: array
                  items:
                    type: string
                skipTags:
                  description: As `--skip-tags`.
                  type: array
                  items:
                    type: string
                results:
                  description: Module results. The first entry whose fields match a payload is used.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                      host:
                        type: string
                      source:
                        type: string
                      action:
                        type: string
                      register:
                        type: string
                      result:
                        type: object
                        propertyNames:
                          type: string
                        additionalProperties: {}
                    required:
                      - result
                    additionalProperties: false
                playbooks:
                  description: Several playbooks, relative to the project.
                  type: array
                  items:
                    type: string
                all:
                  description: The targets of varforge.yml, or else every playbook that the project has.
                  type: boolean
                since:
                  description: A project or revision. What it already had is not reported.
                  type: string
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - findings
                    properties:
                      findings: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/diff:
    post:
      operationId: diff
      summary: What changes between two projects or revisions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - base
              properties:
                op:
                  type: string
                  const: diff
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  description: The playbook, relative to the project.
                  type: string
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                tags:
                  description: As `--tags`.
                  type: array
                  items:
                    type: string
                skipTags:
                  description: As `--skip-tags`.
                  type: array
                  items:
                    type: string
                results:
                  description: Module results. The first entry whose fields match a payload is used.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                      host:
                        type: string
                      source:
                        type: string
                      action:
                        type: string
                      register:
                        type: string
                      result:
                        type: object
                        propertyNames:
                          type: string
                        additionalProperties: {}
                    required:
                      - result
                    additionalProperties: false
                playbooks:
                  description: Several playbooks, relative to the project.
                  type: array
                  items:
                    type: string
                all:
                  description: The targets of varforge.yml, or else every playbook that the project has.
                  type: boolean
                shard:
                  description: Answer only this part of the hosts. The shards together equal the whole.
                  type: object
                  properties:
                    index:
                      type: integer
                      minimum: 0
                      maximum: 9007199254740991
                    count:
                      type: integer
                      exclusiveMinimum: 0
                      maximum: 9007199254740991
                  required:
                    - index
                    - count
                  additionalProperties: false
                base:
                  type: string
                  description: The project or revision to compare with.
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - changes
                    properties:
                      changes: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/run.start:
    post:
      operationId: run.start
      summary: Starts a run, and gives its first payloads
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - playbook
              properties:
                op:
                  type: string
                  const: run.start
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  type: string
                  description: The playbook, relative to the project.
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                tags:
                  description: As `--tags`.
                  type: array
                  items:
                    type: string
                skipTags:
                  description: As `--skip-tags`.
                  type: array
                  items:
                    type: string
                runId:
                  description: "Makes a repeated start harmless. Default: a new one."
                  type: string
                  pattern: ^[\w.:-]{1,128}$
                maxPayloads:
                  description: The most payloads that `next` may hold. The rest come later.
                  type: integer
                  exclusiveMinimum: 0
                  maximum: 9007199254740991
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - state
                    properties:
                      state: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/run.start.saveFacts:
    post:
      operationId: run.start.saveFacts
      summary: As run.start, and writes the facts that it set to the cache
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - playbook
              properties:
                op:
                  type: string
                  const: run.start
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                listingId:
                  description: Requests with the same id see the same listing of an `aws_ec2` inventory.
                  type: string
                hosts:
                  description: A host pattern, default `all`. For `plan` and `check` it is `--limit`.
                  type: string
                playbook:
                  type: string
                  description: The playbook, relative to the project.
                play:
                  description: The index of the play whose context is added. Default 0.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                extraVars:
                  description: As `-e`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                extraVarsFiles:
                  description: "As `-e @file`: YAML, JSON or vault text, applied in order beneath `extraVars`."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  description: Facts by host, used in place of cached ones and not stored.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                env:
                  description: All that `lookup('env')` sees.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                secretEnv:
                  description: Names in `env` whose values are secret. One that `env` lacks is unknown.
                  type: array
                  items:
                    type: string
                now:
                  description: "The clock: ISO 8601 text, or seconds since the epoch."
                  type:
                    - string
                    - number
                seed:
                  description: The source of unseeded randomness.
                  type:
                    - string
                    - number
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                dialect:
                  description: "`legacy` expands `$name` references."
                  type: string
                  enum:
                    - ansible
                    - legacy
                allowBrokenConditionals:
                  description: As Ansible's `allow_broken_conditionals`.
                  type: boolean
                answers:
                  description: Values for deferred lookups, plugins and prompts, by the `key` of their need.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                tags:
                  description: As `--tags`.
                  type: array
                  items:
                    type: string
                skipTags:
                  description: As `--skip-tags`.
                  type: array
                  items:
                    type: string
                saveFacts:
                  description: Write facts to the cache as their results arrive.
                  type: boolean
                runId:
                  description: "Makes a repeated start harmless. Default: a new one."
                  type: string
                  pattern: ^[\w.:-]{1,128}$
                maxPayloads:
                  description: The most payloads that `next` may hold. The rest come later.
                  type: integer
                  exclusiveMinimum: 0
                  maximum: 9007199254740991
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - state
                    properties:
                      state: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/run.next:
    post:
      operationId: run.next
      summary: Takes a run's results and answers, and says what is next
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - runId
              properties:
                op:
                  type: string
                  const: run.next
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                runId:
                  type: string
                  pattern: ^[\w.:-]{1,128}$
                  description: From the answer of `run.start`.
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                env:
                  description: The values of the start's `secretEnv`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                results:
                  description: Module results, by the `id` of their payload.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                      result:
                        type: object
                        propertyNames:
                          type: string
                        additionalProperties: {}
                    required:
                      - id
                      - result
                    additionalProperties: false
                answers:
                  description: Values by the `key` of one of the run's needs.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties: {}
                maxPayloads:
                  description: The most payloads that `next` may hold. The rest come later.
                  type: integer
                  exclusiveMinimum: 0
                  maximum: 9007199254740991
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - state
                    properties:
                      state: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/run.get:
    post:
      operationId: run.get
      summary: A run's state, recap and next payloads
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - runId
              properties:
                op:
                  type: string
                  const: run.get
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                runId:
                  type: string
                  pattern: ^[\w.:-]{1,128}$
                  description: From the answer of `run.start`.
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                env:
                  description: The values of the start's `secretEnv`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                maxPayloads:
                  description: The most payloads that `next` may hold. The rest come later.
                  type: integer
                  exclusiveMinimum: 0
                  maximum: 9007199254740991
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - state
                    properties:
                      state: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/run.file:
    post:
      operationId: run.file
      summary: A file that one of a run's payloads sends
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - runId
                - path
              properties:
                op:
                  type: string
                  const: run.file
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                runId:
                  type: string
                  pattern: ^[\w.:-]{1,128}$
                  description: From the answer of `run.start`.
                vaultPasswords:
                  description: Passwords to try on vault files and values.
                  type: array
                  items:
                    type: string
                env:
                  description: The values of the start's `secretEnv`.
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: string
                reveal:
                  description: Show secrets in clear.
                  type: boolean
                path:
                  type: string
                  description: From a payload's `files`.
                sha256:
                  description: Tells apart a vault file that is sent both decrypted and as it is.
                  type: string
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - base64
                    properties:
                      base64: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/facts.set:
    post:
      operationId: facts.set
      summary: Merges facts into each host's cached facts
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - facts
              properties:
                op:
                  type: string
                  const: facts.set
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: Inventory sources, which say what machine each host name stands for.
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                facts:
                  type: object
                  propertyNames:
                    type: string
                  additionalProperties:
                    type: object
                    propertyNames:
                      type: string
                    additionalProperties: {}
                  description: Facts by host. Top-level keys are merged into each host's cached facts.
                replace:
                  description: Drop the cached facts instead of merging into them.
                  type: boolean
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - hosts
                    properties:
                      hosts: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/facts.get:
    post:
      operationId: facts.get
      summary: The cached facts of some hosts
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - hostNames
              properties:
                op:
                  type: string
                  const: facts.get
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: Inventory sources, which say what machine each host name stands for.
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                hostNames:
                  type: array
                  items:
                    type: string
                  description: Inventory host names.
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - hosts
                    properties:
                      hosts: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/facts.delete:
    post:
      operationId: facts.delete
      summary: Deletes the cached facts of some hosts
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
                - hostNames
              properties:
                op:
                  type: string
                  const: facts.delete
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: Inventory sources, which say what machine each host name stands for.
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
                hostNames:
                  type: array
                  items:
                    type: string
                  description: Inventory host names.
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - hosts
                    properties:
                      hosts: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/facts.list:
    post:
      operationId: facts.list
      summary: The age and expiry of each host's cached facts
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
              properties:
                op:
                  type: string
                  const: facts.list
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - hosts
                    properties:
                      hosts: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
  /v1/facts.refresh:
    post:
      operationId: facts.refresh
      summary: Reads the project's fact sources now
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required:
                - project
              properties:
                op:
                  type: string
                  const: facts.refresh
                project:
                  type: string
                  description: A directory or s3://bucket/prefix; on Lambda, `name` or `name@revision`.
                factScope:
                  description: Keeps apart the facts of equal host names in one project. Default `default`.
                  type: string
                resultUrl:
                  description: On Lambda, always put the answer in S3 and return `{resultUrl}`.
                  type: boolean
                inventory:
                  description: "Inventory sources, relative to the project. Default: from ansible.cfg."
                  type: array
                  items:
                    type: string
                inventoryFiles:
                  description: Inventory sources, in place of the default ones. Each is read as if it lay in the project under its name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      text:
                        type: string
                    required:
                      - name
                      - text
                    additionalProperties: false
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required:
                      - sources
                    properties:
                      sources: {}
                      warnings:
                        type: array
                        items:
                          $ref: "#/components/schemas/Diagnostic"
                  - $ref: "#/components/schemas/StoredResult"
        "400":
          $ref: "#/components/responses/400"
        "403":
          $ref: "#/components/responses/403"
        "404":
          $ref: "#/components/responses/404"
        "409":
          $ref: "#/components/responses/409"
        "413":
          $ref: "#/components/responses/413"
        "422":
          $ref: "#/components/responses/422"
        "500":
          $ref: "#/components/responses/500"
        "503":
          $ref: "#/components/responses/503"
components:
  schemas:
    Diagnostic:
      type: object
      required:
        - code
        - message
      properties:
        code:
          type: string
          enum:
            - undefined
            - type
            - syntax
            - template
            - failed
            - not-found
            - vault
            - unsupported
            - bad-request
            - limit
            - forbidden
            - conflict
            - unavailable
            - internal
        message:
          type: string
        source:
          type: string
          description: "`path:line`, relative to the project."
        hint:
          type: string
    Failure:
      type: object
      required:
        - error
      properties:
        error:
          $ref: "#/components/schemas/Diagnostic"
    StoredResult:
      type: object
      description: "Stands for an answer over 6 MB, or for any answer when the request has `resultUrl: true`."
      required:
        - resultUrl
        - resultKey
      properties:
        resultUrl:
          type: string
          description: GET this, unsigned, within 15 minutes.
        resultKey:
          type: string
          description: The same answer in the deployment's bucket, kept for a day.
  responses:
    "400":
      description: "The error code is one of: bad-request."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
    "403":
      description: "The error code is one of: forbidden."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
    "404":
      description: "The error code is one of: not-found."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
    "409":
      description: "The error code is one of: conflict."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
    "413":
      description: "The error code is one of: limit."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
    "422":
      description: "The error code is one of: undefined, type, syntax, template, failed, vault, unsupported."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
    "500":
      description: "The error code is one of: internal."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
    "503":
      description: "The error code is one of: unavailable."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
  securitySchemes:
    sigv4:
      type: apiKey
      in: header
      name: Authorization
      x-amazon-apigateway-authtype: awsSigv4
