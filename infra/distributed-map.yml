AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  Example: answers one Varforge request in shards, with a Step Functions Distributed Map.
  The input is {"shards": 20, "request": {"op": "vars", "project": "NAME@REVISION"}}.
  The output lists each shard's answer, in host order, as a key in the Varforge bucket.

Parameters:
  CompileFunctionArn:
    Type: String
    Description: The output of that name of the Varforge stack

Resources:
  StateMachine:
    Type: AWS::StepFunctions::StateMachine
    Properties:
      StateMachineName: { Ref: AWS::StackName }
      RoleArn: { Fn::GetAtt: [Role, Arn] }
      DefinitionSubstitutions:
        CompileFunctionArn: { Ref: CompileFunctionArn }
      Definition:
        QueryLanguage: JSONata
        StartAt: Shards
        States:
          Shards:
            Type: Map
            Items: "{% [0..($states.input.shards - 1)] %}"
            # Every shard gets the same clock, seed and listing. Answers go to S3, since a state holds only 256 KiB.
            ItemSelector: >-
              {% $merge([
                {'now': $states.context.Execution.StartTime, 'seed': $states.context.Execution.Id},
                {'listingId': $states.context.Execution.Id & $states.context.Execution.StartTime},
                $states.input.request,
                {'resultUrl': true, 'shard': {'index': $states.context.Map.Item.Value, 'count': $states.input.shards}}
              ]) %}
            # A new account may run only 10 functions at once. Raise this with your quota.
            MaxConcurrency: 8
            ItemProcessor:
              ProcessorConfig: { Mode: DISTRIBUTED, ExecutionType: STANDARD }
              StartAt: Compile
              States:
                Compile:
                  Type: Task
                  Resource: arn:aws:states:::lambda:invoke
                  Arguments:
                    FunctionName: ${CompileFunctionArn}
                    Payload: "{% $states.input %}"
                  Output: "{% $states.result.Payload %}"
                  Retry:
                    # Other callers may hold the account's concurrency for minutes.
                    - ErrorEquals: [Lambda.TooManyRequestsException]
                      MaxAttempts: 40
                      MaxDelaySeconds: 20
                      JitterStrategy: FULL
                    - ErrorEquals: [Lambda.ServiceException, Lambda.SdkClientException]
                      MaxAttempts: 5
                      JitterStrategy: FULL
                  Next: Answered
                Answered:
                  Type: Choice
                  Choices:
                    - Condition: "{% $exists($states.input.error) %}"
                      Next: Refused
                  Default: Stored
                Refused:
                  Type: Fail
                  Error: "{% $states.input.error.code %}"
                  Cause: "{% $states.input.error.message %}"
                Stored:
                  Type: Succeed
                  Output: "{% $states.input.resultKey %}"
            End: true

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: states.amazonaws.com }
            Action: sts:AssumeRole
      Policies:
        - PolicyName: run-shards
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource: { Ref: CompileFunctionArn }
              # A Distributed Map runs each item as an execution of its own state machine.
              - Effect: Allow
                Action: states:StartExecution
                Resource:
                  Fn::Sub: arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}
              - Effect: Allow
                Action: [states:DescribeExecution, states:StopExecution]
                Resource:
                  Fn::Sub: arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}/*

Outputs:
  StateMachineArn:
    Value: { Ref: StateMachine }
