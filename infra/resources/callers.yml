# Policies to attach to your own CI and orchestrator roles. The stack attaches them to nobody.
Resources:
  ReadPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Call the routes of the Varforge API that change nothing
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: execute-api:Invoke
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/inventory
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/vars
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/render
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/plan
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/explain
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/check
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/diff
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/facts.get
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/facts.list

  WriteFactsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Call the routes of the Varforge API that change facts
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: execute-api:Invoke
            Resource:
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/plan.saveFacts
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/facts.set
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/facts.delete
              - Fn::Sub: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*/POST/v1/facts.refresh

  PublishPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Run varforge publish for any project
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:PutObject
            Resource:
              - Fn::Sub: ${Bucket.Arn}/projects/*/.varforge/revisions/*
              - Fn::Sub: ${Bucket.Arn}/projects/*/.varforge/current.json

  InvokePolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Invoke the compile function, as varforge --remote does. That includes changing facts
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: lambda:InvokeFunction
            Resource: { Fn::GetAtt: [CompileLambdaFunction, Arn] }

Outputs:
  InvokePolicyArn:
    Value: { Ref: InvokePolicy }
  ReadPolicyArn:
    Value: { Ref: ReadPolicy }
  WriteFactsPolicyArn:
    Value: { Ref: WriteFactsPolicy }
  PublishPolicyArn:
    Value: { Ref: PublishPolicy }
