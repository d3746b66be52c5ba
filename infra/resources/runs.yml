# Runs hold results, and so secrets. Only the run and http functions reach them, and only RunPolicy grants those calls.
Resources:
  # It has no point-in-time recovery: a run that was put back to an earlier state would hand out finished tasks again.
  RunTable:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: log, AttributeType: S }
        - { AttributeName: index, AttributeType: "N" }
      KeySchema:
        - { AttributeName: log, KeyType: HASH }
        - { AttributeName: index, KeyType: RANGE }
      TimeToLiveSpecification: { AttributeName: expiresAt, Enabled: true }

  RunPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Drive runs, over HTTP or through the run function. That includes saving their facts
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: execute-api:Invoke
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/run.start
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/run.start.saveFacts
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/run.next
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/run.get
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/run.file
          - Effect: Allow
            Action: lambda:InvokeFunction
            Resource: { Fn::GetAtt: [RunLambdaFunction, Arn] }

Outputs:
  RunPolicyArn:
    Value: { Ref: RunPolicy }
  RunFunctionArn:
    Description: For the library's remote, and varforge run status --remote
    Value: { Fn::GetAtt: [RunLambdaFunction, Arn] }
